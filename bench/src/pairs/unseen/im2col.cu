struct Geometry {
    int channels, height, width, window, padding, stride, out_height, out_width;
};

KERNEL(512) im2col(IN(float) image, Geometry shape, OUT(float) columns) {
    int plane = shape.out_height * shape.out_width;
    for (int index = blockIdx.x * 512 + threadIdx.x; index < shape.channels * plane; index += gridDim.x * 512) {
        int out_x = index % shape.out_width;
        int out_y = index / shape.out_width % shape.out_height;
        int channel = index / shape.out_width / shape.out_height;
        int target = channel * shape.window * shape.window * plane + out_y * shape.out_width + out_x;
        for (int dy = 0; dy < shape.window; dy++) {
            for (int dx = 0; dx < shape.window; dx++) {
                int y = out_y * shape.stride - shape.padding + dy;
                int x = out_x * shape.stride - shape.padding + dx;
                bool inside = y >= 0 && y < shape.height && x >= 0 && x < shape.width;
                columns[target] = inside ? image[(channel * shape.height + y) * shape.width + x] : 0.0f;
                target += plane;
            }
        }
    }
}
