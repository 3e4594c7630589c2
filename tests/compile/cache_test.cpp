#include "compile/cache.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

#include <csignal>
#include <fstream>

#include "compile/digest.hpp"
#include "compile/fixture.hpp"
#include "support/new_process.hpp"

namespace cutwater::compiler {
namespace {

using testing::in_new_process;
using testing::mentions;
using DiskCache = EmptyCache;

constexpr const char* stores_value = "extern \"C\" __global__ void k(int* p) { *p = VALUE; }";

Source with_header(std::vector<std::string> options) {
  return {.name = "k.cu",
          .text = std::string("#include \"value.h\"\n") + stores_value,
          .options = std::move(options)};
}

std::string ptx_of(const Source& source) { return compile_source(source, {}, cpu).bytes; }

std::string contents_of(const std::string& path) {
  std::string reason;
  return read_file(path, 1 << 24, reason).value_or("");
}

bool nvrtc_is_loaded() {
  std::ifstream maps("/proc/self/maps");
  std::string line;
  while (std::getline(maps, line)) {
    if (mentions(line, {"libnvrtc"})) return true;
  }
  return false;
}

TEST_F(DiskCache, SecondProcessCompilesNothingAndNeverOpensNvrtc) {
  const std::string source = std::string("#define VALUE 1\n") + stores_value;
  in_new_process([&] {
    const pid_t first = fork();
    if (first == 0) _exit(build(source, hopper).kernels.size() == 1 && nvrtc_is_loaded() ? 0 : 1);
    int status = -1;
    waitpid(first, &status, 0);
    EXPECT_EQ(status, 0);
    EXPECT_EQ(signatures(build(source, hopper)).at(0), "k(int* p)");
    EXPECT_EQ(compile_count(), 0);
    EXPECT_FALSE(nvrtc_is_loaded());
  });
}

TEST_F(DiskCache, KeyCoversTargetOptionsSourceAndHeadersInMemory) {
  Source source = with_header({});
  source.headers = {{"value.h", "#ifndef VALUE\n#define VALUE 1111\n#endif"}};
  EXPECT_TRUE(mentions(ptx_of(source), {"1111"}));
  source.headers[0].second = "#ifndef VALUE\n#define VALUE 2222\n#endif";
  EXPECT_TRUE(mentions(ptx_of(source), {"2222"}));
  source.options = {"-DVALUE=3333"};
  EXPECT_TRUE(mentions(ptx_of(source), {"3333"}));
  source.text += "__device__ int more = 4444;";
  EXPECT_TRUE(mentions(ptx_of(source), {"4444"}));
  EXPECT_EQ(compile_source(source, {}, hopper).architecture, 90);
  EXPECT_EQ(compile_source(source, {}, {86, true, 13000}).architecture, 86);
  EXPECT_EQ(new_compiles(), 6);
}

TEST_F(DiskCache, ChangedHeaderIsNoticedHoweverItIsReached) {
  scratch.write("include/value.h", "# /* why not */ include \"deep/inner.h\"");
  scratch.write("include/deep/inner.h", "%:\finclude \"../../last.h\"");
  const std::string folder = scratch / "include";
  for (const Source& source :
       {with_header({"-I" + folder}), with_header({"-I", folder}), with_header({"--include-path=" + folder}),
        Source{"k.cu", stores_value, {}, {"--pre-include=" + folder + "/value.h"}},
        Source{folder + "/k.cu", with_header({}).text}}) {
    for (const std::string value : {"1111", "2222"}) {
      scratch.write("last.h", "#define VALUE " + value);
      EXPECT_TRUE(mentions(ptx_of(source), {value}));
    }
    new_compiles();
    ptx_of(source);
    EXPECT_EQ(new_compiles(), 0);
  }
}

TEST_F(DiskCache, HeaderThatAppearsEarlierInTheSearchIsNoticed) {
  const Source source = with_header({"-I" + scratch / "first", "-I" + scratch / "second"});
  scratch.write("second/value.h",
                "#if __has_include(<extra.h>)\n#define VALUE 2222\n#else\n#define VALUE 1111\n#endif");
  EXPECT_TRUE(mentions(ptx_of(source), {"1111"}));
  scratch.write("first/extra.h", "");
  EXPECT_TRUE(mentions(ptx_of(source), {"2222"}));
  scratch.write("first/value.h", "#define VALUE 3333");
  EXPECT_TRUE(mentions(ptx_of(source), {"3333"}));
}

TEST_F(DiskCache, HeaderNamedByAMacroIsNeverStale) {
  const Source source{"k.cu",
                      std::string("#include CHOSEN\n") + stores_value,
                      {},
                      {"-DCHOSEN=<value.h>", "-I" + scratch.path()}};
  for (const std::string value : {"1111", "2222"}) {
    scratch.write("value.h", "#define VALUE " + value);
    EXPECT_TRUE(mentions(ptx_of(source), {value}));
  }
}

TEST_F(DiskCache, DamagedEntryIsCompiledAgainAndMended) {
  const Source source{"k.cu", stores_value, {}, {"-DVALUE=1111"}};
  const std::string good = ptx_of(source);
  const std::string name = "cache/" + list_folder(scratch / "cache").at(0);
  const std::string entry = contents_of(scratch / name);
  std::string altered = entry;
  altered[altered.rfind("1111")] = '2';
  new_compiles();
  for (const std::string& damaged :
       {entry.substr(0, entry.size() / 2), std::string(), altered, entry + "x"}) {
    scratch.write(name, damaged);
    EXPECT_EQ(ptx_of(source), good);
    EXPECT_EQ(ptx_of(source), good);
    EXPECT_EQ(new_compiles(), 1);
  }
}

TEST_F(DiskCache, EntryForAnotherKeyIsAMiss) {
  const Cache cache;
  cache.store("one", {.compiled = true, .image = "first"});
  scratch.write("cache/" + digest("two") + ".kernel",
                contents_of(scratch / ("cache/" + digest("one") + ".kernel")));
  EXPECT_EQ(cache.find("one").value().image, "first");
  EXPECT_FALSE(cache.find("two"));
}

TEST_F(DiskCache, SixteenProcessesFillOneCache) {
  const Output output{.compiled = true, .image = std::string(100'000, 'x')};
  std::vector<pid_t> children(16);
  for (pid_t& child : children) {
    child = fork();
    if (child != 0) continue;
    for (int key = 0; key < 10; ++key) {
      Cache().store(std::to_string(key), output);
      if (Cache().find(std::to_string(key)).value_or(Output{}).image != output.image) _exit(1);
    }
    _exit(0);
  }
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_EQ(list_folder(scratch / "cache").size(), 10);
}

TEST_F(DiskCache, IsPrivateAndDistrustsAFolderThatIsNot) {
  const Cache cache;
  cache.store("key", {.compiled = true});
  for (const std::string& path : {cache.folder(), cache.folder() + '/' + list_folder(cache.folder()).at(0)}) {
    struct stat status {};
    ASSERT_EQ(stat(path.c_str(), &status), 0);
    EXPECT_EQ(status.st_mode & 077, 0) << path;
  }
  EXPECT_TRUE(cache.find("key"));
  chmod(cache.folder().c_str(), 0777);
  EXPECT_FALSE(cache.find("key"));
}

TEST_F(DiskCache, StaysBoundedAndRemovesOnlyItsOwnOldestFiles) {
  const std::string stranger = scratch.write("cache/notes.txt", "mine");
  const std::string abandoned = scratch.write("cache/" + digest("draft") + ".kernel.Ab12Cd", "half");
  const Cache cache(scratch / "cache", 100'000);
  cache.store("oldest", {.compiled = true});
  const utimbuf long_ago{1, 1};
  for (const std::string& name : list_folder(cache.folder()))
    utime((scratch / ("cache/" + name)).c_str(), &long_ago);

  for (int key = 0; key < 50; ++key) cache.store(std::to_string(key), {.image = std::string(10'000, 'x')});
  EXPECT_LE(list_folder(cache.folder()).size(), 11);
  EXPECT_GE(list_folder(cache.folder()).size(), 6);
  EXPECT_FALSE(cache.find("oldest"));
  EXPECT_TRUE(file_status(stranger));
  EXPECT_FALSE(file_status(abandoned));
}

TEST_F(DiskCache, CompilesWithNowhereToWrite) {
  const Source source{"k.cu", stores_value, {}, {"-DVALUE=1111"}};
  use_cache(scratch.write("file", "") + "/cache");
  EXPECT_TRUE(mentions(ptx_of(source), {"1111"}));
  in_new_process([&] {
    use_cache("");
    unsetenv("HOME");
    unsetenv("XDG_CACHE_HOME");
    EXPECT_EQ(Cache().folder(), "");
    EXPECT_TRUE(mentions(ptx_of(source), {"1111"}));
  });
}

TEST_F(DiskCache, WriterThatIsKilledHalfWayLeavesAMiss) {
  const Output output{.compiled = true, .image = std::string(10'000, 'x')};
  const pid_t writer = fork();
  if (writer == 0) {
    std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
    const rlimit limit{4096, 4096};
    setrlimit(RLIMIT_FSIZE, &limit);
    Cache().store("key", output);
    _exit(0);
  }
  int status = 0;
  waitpid(writer, &status, 0);
  ASSERT_EQ(WTERMSIG(status), SIGKILL);
  EXPECT_FALSE(Cache().find("key"));
  Cache().store("key", output);
  EXPECT_EQ(Cache().find("key").value().image, output.image);
}

TEST_F(DiskCache, FullDiskLeavesNoPartOfAnEntry) {
  in_new_process([&] {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{4096, 4096};
    setrlimit(RLIMIT_FSIZE, &limit);
    Cache().store("key", {.compiled = true, .image = std::string(10'000, 'x')});
    EXPECT_TRUE(list_folder(scratch / "cache").empty());
  });
}

}  // namespace
}  // namespace cutwater::compiler
