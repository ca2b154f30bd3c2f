/* A library with a constructor, for the loads of steps.c. */
int plugin_loads;

__attribute__((constructor)) static void start(void)
{
    plugin_loads++;
}
