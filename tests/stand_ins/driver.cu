// A program that uses only the driver, with two devices.

#include <cuda.h>

#include <cstring>
#include <string>
#include <vector>

#include "expect.hpp"

namespace {

const std::string header = ".version 7.0\n.target sm_80\n.address_size 64\n";

// Both units have a private `step`.
const std::string caller = header + R"(
.global .u32 step = 1;
.visible .global .u32 calls;
.extern .func (.param .u32 result) shifted(.param .u32 value);
.visible .entry add(.param .u64 out, .param .u32 value) {
  .reg .u64 p; .reg .u32 v, s; .param .u32 in; .param .u32 back;
  ld.param.u64 p, [out]; ld.param.u32 v, [value]; st.param.u32 [in], v;
  call (back), shifted, (in);
  ld.param.u32 v, [back]; ld.global.u32 s, [step];
  red.global.add.u32 [calls], s; red.global.add.u32 [p], v;
})";
const std::string callee = header + R"(
.global .u32 step = 100;
.visible .func (.param .u32 result) shifted(.param .u32 value) {
  .reg .u32 v, s;
  ld.param.u32 v, [value]; ld.global.u32 s, [step]; add.u32 v, v, s; st.param.u32 [result], v;
})";

CUresult link(const std::vector<std::string>& units, std::string& result) {
  char log[200];
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log)};
  CUlinkState state = nullptr;
  WORKS(cuLinkCreate(2, options, values, &state));
  for (std::string unit : units)
    WORKS(cuLinkAddData(state, CU_JIT_INPUT_PTX, unit.data(), unit.size(), "", 0, nullptr, nullptr));
  void* image = nullptr;
  size_t bytes = 0;
  const CUresult status = cuLinkComplete(state, &image, &bytes);
  result = status == CUDA_SUCCESS ? std::string(static_cast<char*>(image), bytes) : log;
  WORKS(cuLinkDestroy(state));
  return status;
}

unsigned read(CUdeviceptr address) {
  unsigned value = 0;
  WORKS(cuMemcpyDtoH(&value, address, sizeof value));
  return value;
}

void add(CUfunction function, CUdeviceptr out, unsigned value, CUstream stream = nullptr) {
  void* arguments[] = {&out, &value};
  WORKS(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr));
}

void launch_from_a_module(const std::string& image) {
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  CUdeviceptr calls = 0;
  struct {
    CUdeviceptr out;
    unsigned value;
  } packed{0, 20};
  size_t size = sizeof packed;
  WORKS(cuModuleLoadData(&module, image.data()));
  EXPECT(cuModuleGetFunction(&function, module, "absent") == CUDA_ERROR_NOT_FOUND);
  WORKS(cuModuleGetFunction(&function, module, "add"));
  WORKS(cuModuleGetGlobal(&calls, nullptr, module, "calls"));
  WORKS(cuMemAlloc(&packed.out, 4));
  WORKS(cuMemsetD32(packed.out, 4000, 1));
  add(function, packed.out, 1);
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  WORKS(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  EXPECT(read(packed.out) == 4221 && read(calls) == 2);
  WORKS(cuModuleUnload(module));
}

void launch_from_a_library_in_two_contexts(const std::string& image) {
  CUlibrary library = nullptr;
  CUkernel kernel = nullptr;
  WORKS(cuLibraryLoadData(&library, image.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  WORKS(cuLibraryGetKernel(&kernel, library, "add"));
  for (const CUdevice device : {0, 1}) {
    CUcontext context = nullptr;
    CUdeviceptr out = 0;
    CUdeviceptr calls = 0;
    int ordinal = -1;
    WORKS(cuCtxCreate(&context, nullptr, 0, device));
    WORKS(cuMemAllocManaged(&out, 4, CU_MEM_ATTACH_GLOBAL));
    WORKS(cuPointerGetAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, out));
    *reinterpret_cast<unsigned*>(out) = 0;
    add(reinterpret_cast<CUfunction>(kernel), out, 5);
    WORKS(cuLibraryGetGlobal(&calls, nullptr, library, "calls"));
    EXPECT(ordinal == device && read(calls) == 1 && *reinterpret_cast<unsigned*>(out) == 105);
    WORKS(cuCtxDestroy(context));
    EXPECT(cuMemGetAddressRange(nullptr, nullptr, out) != CUDA_SUCCESS);
  }
  WORKS(cuLibraryUnload(library));
}

void copy_rows() {
  CUdeviceptr rows = 0;
  size_t pitch = 0;
  char text[] = "abcdefghijkl";
  WORKS(cuMemAllocPitch(&rows, &pitch, 4, 3, 4));
  WORKS(cuMemsetD2D8(rows, pitch, '-', 4, 3));
  const CUDA_MEMCPY2D in{.srcXInBytes = 1,
                         .srcMemoryType = CU_MEMORYTYPE_HOST,
                         .srcHost = text,
                         .srcPitch = 4,
                         .dstY = 1,
                         .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                         .dstDevice = rows,
                         .dstPitch = pitch,
                         .WidthInBytes = 2,
                         .Height = 2};
  const CUDA_MEMCPY3D out{.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = rows,
                          .srcPitch = pitch,
                          .dstMemoryType = CU_MEMORYTYPE_HOST,
                          .dstHost = text,
                          .dstPitch = 4,
                          .WidthInBytes = 4,
                          .Height = 3,
                          .Depth = 1};
  WORKS(cuMemcpy2DAsync(&in, nullptr));
  WORKS(cuMemcpy3D(&out));
  EXPECT(std::strcmp(text, "----bc--fg--") == 0);
}

void map_one_allocation_twice() {
  const CUmemAllocationProp kind{.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  size_t bytes = 0;
  CUdeviceptr start = 0;
  CUmemGenericAllocationHandle memory = 0;
  WORKS(cuMemGetAllocationGranularity(&bytes, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  WORKS(cuMemAddressReserve(&start, 2 * bytes, 0, 0, 0));
  WORKS(cuMemCreate(&memory, bytes, &kind, 0));
  for (const size_t offset : {size_t{0}, bytes}) WORKS(cuMemMap(start + offset, bytes, 0, memory, 0));
  WORKS(cuMemRelease(memory));
  WORKS(cuMemSetAccess(start, 2 * bytes, &access, 1));
  WORKS(cuMemsetD32(start + 8, 77, 1));
  EXPECT(read(start + bytes + 8) == 77);
  WORKS(cuMemUnmap(start, 2 * bytes));
  WORKS(cuMemAddressFree(start, 2 * bytes));
}

void find_functions_by_name() {
  void* found = nullptr;
  CUdriverProcAddressQueryResult outcome{};
  WORKS(cuGetProcAddress("cuCtxGetDevice", &found, 12000, 0, &outcome));
  CUdevice device = -1;
  WORKS(reinterpret_cast<CUresult (*)(CUdevice*)>(found)(&device));
  EXPECT(device == 0);
  WORKS(cuGetProcAddress("cuTexObjectCreate", &found, 13000, 0, &outcome));
  EXPECT(found == reinterpret_cast<void*>(cuTexObjectCreate));
  cuGetProcAddress("cuNothing", &found, 13000, 0, &outcome);
  EXPECT(found == nullptr && outcome == CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
}

}  // namespace

int main() {
  int count = 0;
  CUdeviceptr pointer = 0;
  CUcontext context = nullptr;
  EXPECT(cuDeviceGetCount(&count) == CUDA_ERROR_NOT_INITIALIZED);
  WORKS(cuInit(0));
  WORKS(cuDeviceGetCount(&count));
  EXPECT(count == 2 && cuMemAlloc(&pointer, 4) == CUDA_ERROR_INVALID_CONTEXT);
  WORKS(cuDevicePrimaryCtxRetain(&context, 0));
  WORKS(cuCtxSetCurrent(context));
  std::string image;
  EXPECT(link({caller}, image) != CUDA_SUCCESS && image.find("shifted") != std::string::npos);
  EXPECT(link({caller, callee, callee}, image) != CUDA_SUCCESS);
  WORKS(link({caller, callee}, image));
  launch_from_a_module(image);
  launch_from_a_library_in_two_contexts(image);
  copy_rows();
  map_one_allocation_twice();
  find_functions_by_name();
  return failures;
}
