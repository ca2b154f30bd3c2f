/* Marks this run's journal as another kernel's. */
#include "journal/journal_format.h"
#include <fcntl.h>
#include <stddef.h>
#include <stdlib.h>
#include <unistd.h>

int main(void)
{
    uint64_t other = 1;
    int file = open(getenv(JOURNAL_VARIABLE), O_WRONLY);
    return pwrite(file, &other, sizeof other, offsetof(struct journal_header, kernel)) < 0;
}
