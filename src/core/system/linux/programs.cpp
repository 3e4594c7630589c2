#include "core/system/linux/programs.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "core/system/files.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater {
namespace {

constexpr std::size_t largest_program = std::size_t{1} << 32;

/// Throws std::out_of_range if the file is too short.
template <class T>
std::vector<T> read_array(std::string_view file, std::size_t offset, std::size_t bytes) {
  const std::string_view part = file.substr(offset, bytes);
  std::vector<T> items(part.size() / sizeof(T));
  part.copy(reinterpret_cast<char*>(items.data()), items.size() * sizeof(T));
  return items;
}

bool has_fatbin_section(std::string_view file) {
  const auto header = read_array<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr)).at(0);
  const auto sections = read_array<Elf64_Shdr>(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  const std::string_view names = file.substr(sections.at(header.e_shstrndx).sh_offset);
  return std::ranges::any_of(sections, [&](const Elf64_Shdr& section) {
    return names.substr(section.sh_name).starts_with(".nv_fatbin");
  });
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

/// It forks, since posix_spawn cannot ask for the child to be killed with its parent.
pid_t start_process(std::vector<std::string>& words, const sigset_t& blocked) {
  const std::vector<char*> arguments = pointers_to(words);
  const pid_t parent = getpid();
  int failure[2] = {-1, -1};  // A pipe for the child's errno, which a successful exec closes.
  const pid_t child = pipe2(failure, O_CLOEXEC) == 0 ? fork() : -1;
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &blocked, nullptr);
    if (getppid() == parent) execvp(arguments[0], arguments.data());
    [[maybe_unused]] const ssize_t written = write(failure[1], &errno, sizeof(int));
    _exit(EXIT_FAILURE);
  }
  int error = errno;
  close(failure[1]);
  const bool has_started = child > 0 && read(failure[0], &error, sizeof error) == 0;
  close(failure[0]);
  if (has_started) return child;
  const bool was_searched = error == ENOENT && words[0].find('/') == std::string::npos;
  throw Error(cat("Cannot run ", words[0], ": ", std::strerror(error),
                  was_searched ? cat(". For a program in this folder, write ./", words[0]) : "", '.'));
}

}  // namespace

bool holds_device_code(const std::string& path) {
  std::string reason;
  const std::optional<std::string> file = read_file(path, largest_program, reason);
  try {
    return file && file->starts_with(ELFMAG "\2") && has_fatbin_section(*file);
  } catch (const std::out_of_range&) {
    return false;
  }
}

int own_process_number() noexcept { return getpid(); }

std::string identify_standard_error() {
  struct stat status {};
  fstat(STDERR_FILENO, &status);
  return cat(status.st_dev, ':', status.st_ino);
}

std::string replace_process(std::vector<std::string> words) {
  execvp(words[0].c_str(), pointers_to(words).data());
  return std::strerror(errno);
}

int run_process(std::vector<std::string> words) {
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&awaited, number);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const pid_t child = start_process(words, before);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    // A terminal has sent its signals to the child too.
    if (siginfo_t sent{};
        sigwaitinfo(&awaited, &sent) > 0 && sent.si_signo != SIGCHLD && sent.si_code != SI_KERNEL)
      kill(child, sent.si_signo);
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void append_to_file(const std::string& path, std::string_view bytes) noexcept {
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) return;
  [[maybe_unused]] const ssize_t written = write(file, bytes.data(), bytes.size());
  close(file);
}

TemporaryFolder::TemporaryFolder(const std::string& prefix)
    : path_(std::filesystem::absolute(std::filesystem::temp_directory_path() / (prefix + "XXXXXX"))) {
  if (mkdtemp(path_.data()) == nullptr)
    throw Error(cat("Cannot make ", path_, ": ", std::strerror(errno),
                    ". Set TMPDIR to a folder that you can write."));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace cutwater
