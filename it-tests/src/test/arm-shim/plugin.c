/* Too large for the room that glibc keeps in static TLS. */
static __thread char buffer[1 << 16];

char *own_buffer(void)
{
    return buffer;
}
