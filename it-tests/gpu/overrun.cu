// Writes past the end of an allocation, for compute-sanitizer to find.
__global__ void overrun(int *values)
{
    values[1] = 1;
}

int main()
{
    int *values;
    cudaMalloc(&values, sizeof *values);
    overrun<<<1, 1>>>(values);
    cudaDeviceSynchronize();
}
