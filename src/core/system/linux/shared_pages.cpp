#include "core/system/linux/shared_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <new>
#include <utility>

#include "core/numbers/rounding.hpp"

namespace cutwater {
namespace {

std::byte* mapped(void* pages) {
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::byte*>(pages);
}

std::byte* map_zeros(std::byte* start, std::size_t bytes, int flags) {
  return mapped(mmap(start, bytes, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
}

bool (*page_fault_handler)(std::uintptr_t) = nullptr;
struct sigaction earlier_action;

void on_page_fault(int number, siginfo_t* details, void* context) {
  const bool is_access = details->si_code > 0;
  if (is_access && page_fault_handler(reinterpret_cast<std::uintptr_t>(details->si_addr))) return;
  if ((earlier_action.sa_flags & SA_SIGINFO) != 0)
    return earlier_action.sa_sigaction(number, details, context);
  sigaction(number, &earlier_action, nullptr);
  if (!is_access) raise(number);  // An access raises it again by itself.
}

}  // namespace

SharedPages::SharedPages(std::size_t bytes)
    : size_(round_up(bytes, sysconf(_SC_PAGESIZE))), data_(map_zeros(nullptr, size_, MAP_SHARED)) {}

SharedPages::~SharedPages() { munmap(data_, size_); }

// Moving no bytes of a shared mapping makes a second one.
void SharedPages::map_at(std::byte* start, std::size_t bytes) const {
  mapped(mremap(data_, 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, start));
}

Reservation::Reservation(std::size_t bytes) : size_(bytes), data_(map_zeros(nullptr, bytes, MAP_PRIVATE)) {}
Reservation::~Reservation() { munmap(data_, size_); }
void Reservation::clear(std::byte* start, std::size_t bytes) {
  map_zeros(start, bytes, MAP_PRIVATE | MAP_FIXED);
}

void set_accessible(std::byte* pages, std::size_t bytes, bool is_accessible) noexcept {
  mprotect(pages, bytes, is_accessible ? PROT_READ | PROT_WRITE : PROT_NONE);
}

void handle_page_faults(bool (*handler)(std::uintptr_t address)) {
  if (page_fault_handler != nullptr) return;
  page_fault_handler = handler;
  struct sigaction action {};
  action.sa_sigaction = on_page_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &earlier_action);
}

}  // namespace cutwater
