/* Calls libcrash.so without being linked against it, so its constructor may run first. */
void descend(int levels);

__attribute__((constructor)) static void call_early(void)
{
    descend(60);
}
