#include "core/system/threads.hpp"

#include <algorithm>
#include <bit>

#include "core/system/windows/win32.hpp"

extern "C" BOOLEAN NTAPI RtlDllShutdownInProgress();  // It is documented, but in no header.

// This destroys a thread's variables. Some builds of GCC have one of their own, which in a DLL destroys those
// of the exiting thread twice. Others pass the call on to MinGW's, as we do.
extern "C" int __mingw_cxa_thread_atexit(void (*destroy)(void*), void* object, void* library);
extern "C" int __cxa_thread_atexit(void (*destroy)(void*), void* object, void* library) noexcept {
  return __mingw_cxa_thread_atexit(destroy, object, library);
}

namespace cutwater {
namespace {

/// A program's constructors run on its main thread, and a DLL's on whichever loads it.
const DWORD main_thread =
    win32::module_at(reinterpret_cast<void*>(&is_main_thread)) == GetModuleHandleW(nullptr)
        ? GetCurrentThreadId()
        : 0;

}  // namespace

// A mask covers one group of up to 64 processors. It is zero for a process that spans several.
int usable_cores() noexcept {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed != 0)
    return std::popcount(allowed);
  return static_cast<int>(std::max<DWORD>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1));
}

bool is_main_thread() noexcept { return GetCurrentThreadId() == main_thread; }

bool other_threads_were_ended() noexcept { return RtlDllShutdownInProgress() != 0; }

bool try_on_new_thread(std::size_t stack_bytes, std::function<void()>& work) {
  const auto run = [](void* function) -> DWORD {
    (*static_cast<std::function<void()>*>(function))();
    return 0;
  };
  const win32::Handle thread(
      CreateThread(nullptr, stack_bytes, run, &work, STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr));
  if (thread) WaitForSingleObject(thread.get(), INFINITE);
  return thread != nullptr;
}

void sleep_briefly(std::chrono::microseconds time) noexcept {
  const win32::Handle timer(
      CreateWaitableTimerExW(nullptr, nullptr, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS));
  LARGE_INTEGER due;
  due.QuadPart = -10 * time.count();  // In ticks of 100 ns. A negative time counts from now.
  if (timer && SetWaitableTimer(timer.get(), &due, 0, nullptr, nullptr, FALSE)) {
    WaitForSingleObject(timer.get(), INFINITE);
  } else {
    Sleep(static_cast<DWORD>(std::chrono::ceil<std::chrono::milliseconds>(time).count()));
  }
}

}  // namespace cutwater
