KERNEL(256) interpolate(IN(float) knots, IN(float) heights, int count, IN(float) x, OUT(float) y, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i >= n) return;
    float at = x[i];
    int low = 0, high = count;
    while (low < high) {
        int middle = (low + high) >> 1;
        if (knots[middle] <= at) low = middle + 1;
        else high = middle;
    }
    int right = min(max(low, 1), count - 1), left = right - 1;
    float fraction = (at - knots[left]) / (knots[right] - knots[left]);
    y[i] = heights[left] + fraction * (heights[right] - heights[left]);
}
