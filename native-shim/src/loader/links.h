#pragma once

/* Where a path leads if its last part is a link; otherwise NULL. The next call overwrites it. */
const char *links_follow(const char *path);
