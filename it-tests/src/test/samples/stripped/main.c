/* main hang|lucky|crash|stall */
void serve(const char *mode);

int main(int argc, char **argv)
{
    serve(argc > 1 ? argv[1] : "lucky");
    return 0;
}
