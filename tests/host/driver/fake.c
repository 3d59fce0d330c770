/* A CUDA driver with host memory, whose kernels do nothing. It prints each call, and fails as the environment says. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int setting(const char *name, int otherwise) {
    const char *value = getenv(name);
    return value && *value ? atoi(value) : otherwise;
}

#define CALL(name, parameters, ...) \
    int name parameters { puts("call " #name); fflush(stdout); __VA_ARGS__; fflush(stdout); return 0; }
#define NOTHING(name) CALL(name, (void))
#define HANDLE(name) CALL(name, (size_t *handle), static size_t next = 16; *handle = next++)

static __thread void *current;
static char constant_memory[65536];

CALL(cuInit, (void), return setting("FAKE_INIT", 0))
CALL(cuDriverGetVersion, (int *version), *version = setting("FAKE_VERSION", 13000))
CALL(cuGetErrorName, (int code, const char **text), *text = "FAKE_ERROR")
CALL(cuGetErrorString, (int code, const char **text), *text = "as asked for")
CALL(cuDeviceGetCount, (int *count), *count = 1)
CALL(cuDeviceGet, (int *device), *device = 0)
CALL(cuDeviceGetName, (char *name), strcpy(name, "Fake"))
CALL(cuDeviceTotalMem_v2, (size_t *bytes), *bytes = 1 << 30)
CALL(cuDeviceGetAttribute, (int *value, int attribute),
     int architecture = setting("FAKE_ARCHITECTURE", 90);
     switch (attribute) {
     case 16: *value = 100; break;   /* multiprocessors */
     case 39: *value = 2048; break;  /* threads on each */
     case 75: *value = architecture / 10; break;
     case 76: *value = architecture % 10; break;
     case 97: *value = 232448; break; /* shared memory */
     default: *value = 1;
     })
CALL(cuCtxGetCurrent, (void **context), *context = current)
CALL(cuCtxSetCurrent, (void *context), current = context)
CALL(cuMemAllocAsync, (void **memory, size_t bytes), *memory = malloc(bytes))
CALL(cuMemFreeAsync, (void *memory), free(memory))
CALL(cuMemHostAlloc, (void **memory, size_t bytes), *memory = malloc(bytes))
CALL(cuMemFreeHost, (void *memory), free(memory))
CALL(cuMemHostGetDevicePointer_v2, (void **device, void *host), *device = host)
CALL(cuMemsetD8Async, (void *to, unsigned char value, size_t bytes), memset(to, value, bytes))
CALL(cuMemcpyHtoDAsync_v2, (void *to, const void *from, size_t bytes), memcpy(to, from, bytes))
CALL(cuMemcpyDtoHAsync_v2, (void *to, const void *from, size_t bytes), memcpy(to, from, bytes))
CALL(cuModuleLoadData, (void), puts("image: CUBIN"))
CALL(cuModuleLoadDataEx, (void **module, const char *ptx, unsigned count, int *options, void **values),
     printf("image: PTX\n%s\n", ptx);
     strcpy(values[0], "the assembler's log");
     return setting("FAKE_ASSEMBLER", 0))
CALL(cuModuleGetGlobal_v2, (void **address, size_t *bytes), *address = constant_memory, *bytes = sizeof constant_memory)
CALL(cuFuncGetAttribute, (int *value, int attribute), *value = attribute == 3 ? setting("FAKE_LOCAL_BYTES", 0) : 49152)
CALL(cuLaunchKernel, (void), return setting("FAKE_LAUNCH", 0))
CALL(cuEventRecord, (size_t event), printf("record %zu\n", event))
CALL(cuStreamWaitEvent, (size_t stream, size_t event), printf("wait %zu\n", event))
HANDLE(cuDevicePrimaryCtxRetain)
HANDLE(cuEventCreate)
HANDLE(cuModuleGetFunction)
HANDLE(cuStreamCreate)
NOTHING(cuCtxSynchronize)
NOTHING(cuDevicePrimaryCtxRelease_v2)
NOTHING(cuEventDestroy_v2)
NOTHING(cuEventElapsedTime)
NOTHING(cuModuleUnload)
NOTHING(cuStreamDestroy_v2)
NOTHING(cuStreamSynchronize)
