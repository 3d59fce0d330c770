// CUB's side of the comparison. It takes a file of u32s, and answers each line `TASK CALLS` on its input with the
// median milliseconds of that many calls, the bytes of scratch, and the digest of the result.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::cerr << "CUDA failed: " << cudaGetErrorString(status) << std::endl;
        std::exit(1);
    }
}

static uint64_t digest(const uint32_t* on_device, size_t len) {
    std::vector<uint32_t> values(len);
    check(cudaMemcpy(values.data(), on_device, len * sizeof(uint32_t), cudaMemcpyDeviceToHost));
    uint64_t state = 0;
    for (uint32_t value : values) state = state * 1000003 + value;
    return state;
}

int main(int, char** arguments) {
    std::ifstream file(arguments[1], std::ios::binary | std::ios::ate);
    const size_t bytes = file.tellg();
    const int len = bytes / sizeof(uint32_t);
    std::vector<char> contents(bytes);
    file.seekg(0).read(contents.data(), bytes);

    uint32_t *input, *output, *second;
    for (uint32_t** buffer : {&input, &output, &second}) check(cudaMalloc(buffer, bytes));
    check(cudaMemcpy(input, contents.data(), bytes, cudaMemcpyHostToDevice));

    std::string task;
    for (int calls; std::cin >> task >> calls;) {
        void* scratch = nullptr;
        size_t scratch_bytes = 0;
        uint32_t* result = output;
        auto call = [&] {
            if (task == "sum") return check(cub::DeviceReduce::Sum(scratch, scratch_bytes, input, output, len));
            if (task == "scan") return check(cub::DeviceScan::InclusiveSum(scratch, scratch_bytes, input, output, len));
            cub::DoubleBuffer<uint32_t> keys(output, second);
            check(cub::DeviceRadixSort::SortKeys(scratch, scratch_bytes, keys, len));
            result = keys.Current();
        };
        call();  // Without scratch, a call only says how much it needs.
        check(cudaMalloc(&scratch, scratch_bytes));

        std::vector<cudaEvent_t> events(2 * calls);
        for (cudaEvent_t& event : events) check(cudaEventCreate(&event));
        for (int i = 0; i < calls; i++) {
            if (task == "sort") check(cudaMemcpyAsync(output, input, bytes, cudaMemcpyDeviceToDevice));
            check(cudaEventRecord(events[2 * i]));
            call();
            check(cudaEventRecord(events[2 * i + 1]));
        }
        check(cudaDeviceSynchronize());
        std::vector<float> times(calls);
        for (int i = 0; i < calls; i++) check(cudaEventElapsedTime(&times[i], events[2 * i], events[2 * i + 1]));
        std::sort(times.begin(), times.end());
        for (cudaEvent_t event : events) check(cudaEventDestroy(event));
        check(cudaFree(scratch));

        std::cout << times[calls / 2] << ' ' << scratch_bytes + (task == "sort" ? bytes : 0) << ' '
                  << digest(result, task == "sum" ? 1 : len) << std::endl;
    }
}
