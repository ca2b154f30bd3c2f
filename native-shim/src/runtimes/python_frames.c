#include "runtimes/python_frames.h"
#include "glibc/dynamic.h"

enum field {
#define FIELD(name, ...) name,
#include "runtimes/python_layouts.def"
#undef FIELD
};

enum {
    NO = -1,
    OLDEST = 9,
    FIRST_FREE_THREADED = 13,
    NEWEST = 14,
    RELEASE_CANDIDATE = 0xc,
    FREE_THREADED_FLAG = 16, /* in _PyRuntime */
    OWNED_BY_C = 3,
    INTERPRETER_LIMIT = 64,
    LINE_TABLE_LIMIT = 1 << 20,
};

#define AT(place) (-(place))
static const int16_t layouts[][8] = {
#define FIELD(name, ...) {__VA_ARGS__},
#include "runtimes/python_layouts.def"
};

static uintptr_t runtime, code_type;
static int minor, column;

/* Pages that were readable during this walk; asking the kernel for each word would be slow. */
static uintptr_t readable_pages[16];

static uintptr_t word_at(uintptr_t address)
{
    uintptr_t page = address / LEAST_PAGE_BYTES,
              *known = &readable_pages[page % COUNT(readable_pages)];
    if (!page || address % 8 || (*known != page && !is_readable(address)))
        return 0;
    *known = page;
    return *(const uintptr_t *)address;
}

static void forget_pages(void)
{
    for (size_t i = 0; i < COUNT(readable_pages); i++)
        readable_pages[i] = 0;
}

static uint32_t part_at(uintptr_t address, size_t bytes)
{
    return (word_at(address & ~7UL) >> 8 * (address % 8)) & ((1UL << 8 * bytes) - 1);
}

static intptr_t offset_of(enum field field)
{
    int offset = layouts[field][column];
    return offset < NO ? (intptr_t)word_at(runtime - offset) : offset;
}

static uintptr_t field_of(uintptr_t base, enum field field)
{
    return base ? word_at(base + offset_of(field)) : 0;
}

bool python_frames_find(const struct link_map *map)
{
    /* A program that embeds Python may have the copy of a variable that is in use. */
    uintptr_t state = minor ? 0 : dynamic_address(map, "_PyRuntime");
    runtime = runtime ? runtime : state;
    code_type = code_type ? code_type : dynamic_address(map, "PyCode_Type");
    if (!state || !dynamic_symbol(map, "PyFrame_GetBack"))
        return false;
    uintptr_t version = word_at(dynamic_address(map, "Py_Version"));
    minor = version                            ? (int)(version >> 16) - (3 << 8)
            : dynamic_symbol(map, "Py_NewRef") ? OLDEST + 1
                                               : OLDEST;
    if (minor < OLDEST || minor > NEWEST || (version && (version >> 4 & 0xf) < RELEASE_CANDIDATE))
        return false;
    column = minor - OLDEST;
    if (minor >= FIRST_FREE_THREADED)
        column += minor - FIRST_FREE_THREADED + (word_at(state + FREE_THREADED_FLAG) != 0);
    return true;
}

uintptr_t python_next_thread(uintptr_t thread)
{
    forget_pages();
    uintptr_t next = field_of(thread, THREAD_NEXT);
    uintptr_t interpreter = thread
                                ? field_of(field_of(thread, THREAD_INTERPRETER), INTERPRETER_NEXT)
                                : field_of(runtime, FIRST_INTERPRETER);
    for (int i = 0; !next && interpreter && i < INTERPRETER_LIMIT; i++) {
        next = field_of(interpreter, INTERPRETER_THREADS);
        interpreter = field_of(interpreter, INTERPRETER_NEXT);
    }
    return next;
}

uintptr_t python_handle_of(uintptr_t thread)
{
    return field_of(thread, THREAD_HANDLE);
}

uintptr_t python_top_frame(uintptr_t thread)
{
    uintptr_t frame = field_of(thread, THREAD_FRAME);
    return offset_of(CFRAME_FRAME) == NO ? frame : field_of(frame, CFRAME_FRAME);
}

struct python_walk python_walk_of(uintptr_t thread)
{
    forget_pages();
    return (struct python_walk){python_top_frame(thread), field_of(thread, THREAD_FRAME)};
}

static bool is_owned_by_c(uintptr_t frame)
{
    return frame && minor >= 12 && part_at(frame + offset_of(FRAME_OWNER), 1) >= OWNED_BY_C;
}

static intptr_t instruction_of(uintptr_t frame, uintptr_t code)
{
    if (minor <= 10)
        return (intptr_t)(int32_t)part_at(frame + offset_of(FRAME_INSTRUCTION), 4) * (minor - 8);
    uintptr_t start = code + offset_of(CODE_BYTECODE);
    if (offset_of(FRAME_COPY) != NO)
        start = word_at(field_of(code, CODE_COPIES) + 8 +
                        8UL * part_at(frame + offset_of(FRAME_COPY), 4));
    return (intptr_t)(field_of(frame, FRAME_INSTRUCTION) - start);
}

bool python_next_call(struct python_walk *walk, struct python_call *call)
{
    uintptr_t frame =
        is_owned_by_c(walk->frame) ? field_of(walk->frame, FRAME_PREVIOUS) : walk->frame;
    uintptr_t code = field_of(frame, FRAME_CODE) & ~3UL;
    if (!code || field_of(code, OBJECT_TYPE) != code_type)
        return false;
    walk->frame = field_of(frame, FRAME_PREVIOUS);
    *call = (struct python_call){code, instruction_of(frame, code), minor <= 10};
    if (is_owned_by_c(walk->frame)) {
        call->entry = walk->frame;
    } else if (minor == 11 && part_at(frame + offset_of(FRAME_IS_ENTRY), 1)) {
        call->entry = walk->c_frame;
        walk->c_frame = field_of(walk->c_frame, CFRAME_PREVIOUS);
    }
    return true;
}

/* From 3.11 an entry begins with a marked byte, which has its form and its length. */
static int line_in_locations(const uint8_t *at, const uint8_t *end, int line, intptr_t offset)
{
    enum { MARK = 128, MORE = 64, SAME_LINE = 10, NO_COLUMNS = 13, NO_LINE = 15 };
    while (at < end) {
        int form = *at >> 3 & 15;
        offset -= 2L * ((*at++ & 7) + 1);
        if (form >= NO_COLUMNS && form != NO_LINE) {
            unsigned number = 0;
            for (int shift = 0; at < end && shift < 30; shift += 6) {
                number |= (unsigned)(*at % MORE) << shift;
                if (!(*at++ & MORE))
                    break;
            }
            line += number & 1 ? -(int)(number >> 1) : (int)(number >> 1);
        } else if (form > SAME_LINE && form < NO_COLUMNS) {
            line += form - SAME_LINE;
        }
        if (offset < 0)
            return form == NO_LINE ? 0 : line;
        while (at < end && *at < MARK)
            at++;
    }
    return 0;
}

/* A pair of bytes is a step in the code and one in lines. 3.9 takes the first first. */
static int line_in_pairs(const uint8_t *at, const uint8_t *end, int line, intptr_t offset)
{
    for (; at + 1 < end && offset >= (minor == 9 ? at[0] : 0); at += 2) {
        offset -= at[0];
        line += minor == 10 && (int8_t)at[1] == INT8_MIN ? 0 : (int8_t)at[1];
    }
    return line;
}

int python_line_of(const struct python_call *call)
{
    uintptr_t table = field_of(call->code, CODE_LINES), size = field_of(table, OBJECT_BODY);
    uintptr_t start = table + offset_of(BYTES_DATA);
    if (!table || size > LINE_TABLE_LIMIT)
        return 0;
    for (uintptr_t page = start & -(uintptr_t)LEAST_PAGE_BYTES; page < start + size;
         page += LEAST_PAGE_BYTES)
        if (!is_readable(page))
            return 0;
    return (minor <= 10 ? line_in_pairs : line_in_locations)(
        (const uint8_t *)start, (const uint8_t *)start + size,
        (int)part_at(call->code + offset_of(CODE_FIRST_LINE), 4), call->offset);
}

static void copy_text(uintptr_t object, char *text, size_t size)
{
    enum { COMPACT = 8, ASCII = 16, LONGEST_SEQUENCE = 4 };
    uint32_t state = part_at(object + offset_of(TEXT_STATE), 4) >> offset_of(TEXT_KIND_SHIFT);
    size_t width = state & 7, length = state & COMPACT ? field_of(object, OBJECT_BODY) : 0;
    uintptr_t data = object + offset_of(state & ASCII ? TEXT_ASCII : TEXT_WIDE);
    const char *limit = text + size - LONGEST_SEQUENCE;
    for (size_t i = 0; i < length && width <= 4 && text < limit; i++) {
        uint32_t letter = part_at(data + i * width, width);
        int more = (letter >= 0x80) + (letter >= 0x800) + (letter >= 0x10000);
        *text++ = (char)(more ? 0xff80 >> more | letter >> 6 * more : letter);
        while (more--)
            *text++ = (char)(0x80 | (letter >> 6 * more & 0x3f));
    }
    *text = '\0';
}

void python_file_of(const struct python_call *call, char *text, size_t size)
{
    copy_text(field_of(call->code, CODE_FILE), text, size);
}

void python_function_of(const struct python_call *call, char *text, size_t size)
{
    copy_text(field_of(call->code, CODE_NAME), text, size);
}
