/* The shim exports no tool entry point: that would change which tool a runtime finds. It lets the
 * loader or dlsym choose, and then stands in front of their choice. */
#include "runtimes/tools.h"
#include "arch/thunks.h"
#include "glibc/dynamic.h"
#include "glibc/slots.h"
#include "thread/record.h"

enum { OMPT_RESULTS = 4 };

extern const char tool_thunks[] __attribute__((visibility("hidden")));

static const struct entry_point {
    const char *name;
    enum activity activity;
    enum trait trait;
    bool is_linked; /* and not only found by dlsym */
} entry_points[] = {
    {"ompt_start_tool", ACTIVITY_OMPT_START, TRAIT_OMPT_TOOL, true},
    {"rocprofiler_configure", ACTIVITY_ROCPROFILER_CONFIGURE, TRAIT_ROCPROFILER_TOOL, true},
    {"InitializeInjection", ACTIVITY_CUDA_INJECTION, TRAIT_CUDA_TOOL, false},
    {"OnLoad", ACTIVITY_HSA_TOOL_LOAD, 0, false},
};

/* The address of the target, and its activity in the top byte. */
static uintptr_t proxies[TOOL_THUNKS];
/* The slot that each was last put in, which a target that is not yet bound may need. */
static const uintptr_t *proxied_slots[TOOL_THUNKS];

/* ompt_start_tool_result_t of OpenMP 5.0. */
struct ompt_tool {
    int (*initialize)(void *lookup, int device, uint64_t *data);
    void (*finalize)(uint64_t *data);
    uint64_t data;
};

static struct ompt_proxy {
    struct ompt_tool shown;
    struct ompt_tool *tool;
} ompt_proxies[OMPT_RESULTS];

static bool is_openmp_runtime(const struct link_map *map)
{
    return dynamic_symbol(map, "__kmpc_fork_call") || dynamic_symbol(map, "GOMP_parallel_start");
}

uint64_t tools_traits(const struct link_map *map)
{
    if (is_openmp_runtime(map))
        return TRAIT_OPENMP_RUNTIME; /* Its ompt_start_tool only searches for another. */
    uint64_t traits = dynamic_symbol(map, "rocprofiler_set_api_table") ||
                              dynamic_symbol(map, "rocprofiler_force_configure")
                          ? TRAIT_ROCPROFILER_SDK
                          : 0;
    for (size_t i = 0; i < COUNT(entry_points); i++)
        traits |= dynamic_symbol(map, entry_points[i].name) ? entry_points[i].trait : 0;
    return traits;
}

static uintptr_t index_of_thunk(uintptr_t address)
{
    return (address - (uintptr_t)tool_thunks) / THUNK_BYTES;
}

const void *tools_behind(const void *address)
{
    uintptr_t index = index_of_thunk((uintptr_t)address);
    return index < TOOL_THUNKS ? (const void *)(proxies[index] << 8 >> 8) : address;
}

/* Many kinds of plug-in have an OnLoad. */
static bool is_for_its_runtime(const struct entry_point *entry, uintptr_t site)
{
    if (entry->activity != ACTIVITY_HSA_TOOL_LOAD)
        return true;
    const struct object *caller = objects_at(site);
    return caller && dynamic_symbol(caller->map, "hsa_init");
}

uintptr_t tools_proxy(const char *name, uintptr_t address, uintptr_t site)
{
    const struct entry_point *entry = entry_points;
    while (entry < entry_points + COUNT(entry_points) && !text_equals(name, entry->name))
        entry++;
    const struct object *tool =
        entry < entry_points + COUNT(entry_points) ? objects_at(address) : NULL;
    /* rocprofiler tells clients apart by address, and such a client gives it the real one. */
    if (!tool || !is_for_its_runtime(entry, site) ||
        (entry->activity == ACTIVITY_ROCPROFILER_CONFIGURE &&
         dynamic_import(tool->map, "rocprofiler_force_configure")) ||
        tools_behind((const void *)address) != (const void *)address)
        return address;
    uintptr_t target = address | (uintptr_t)entry->activity << RESOURCE_SHIFT;
    for (uintptr_t index = 0; index < TOOL_THUNKS; index++) {
        uintptr_t found = 0;
        if (__atomic_compare_exchange_n(&proxies[index], &found, target, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE) ||
            found == target)
            return (uintptr_t)tool_thunks + index * THUNK_BYTES;
    }
    return address;
}

static struct ompt_tool *tool_of(uint64_t *shown_data)
{
    return ((struct ompt_proxy *)((char *)shown_data - offsetof(struct ompt_tool, data)))->tool;
}

static int initialize_tool(void *lookup, int device, uint64_t *data)
{
    struct ompt_tool *tool = tool_of(data);
    activity_begin(ACTIVITY_OMPT_INITIALIZE, STACK_POINTER, CALLER, (uintptr_t)tool->initialize, 0,
                   NULL);
    int active = tool->initialize(lookup, device, &tool->data);
    activity_end(ACTIVITY_OMPT_INITIALIZE, STACK_POINTER,
                 active ? OUTCOME_SUCCEEDED : OUTCOME_FAILED, 0);
    return active;
}

static void finalize_tool(uint64_t *data)
{
    struct ompt_tool *tool = tool_of(data);
    tool->finalize(&tool->data);
}

static bool is_ompt_proxy(const struct ompt_tool *tool)
{
    return (uintptr_t)tool - (uintptr_t)ompt_proxies < sizeof ompt_proxies;
}

static struct ompt_tool *proxy_ompt_result(struct ompt_tool *tool)
{
    for (struct ompt_proxy *proxy = ompt_proxies;
         tool->initialize && !is_ompt_proxy(tool) && proxy < ompt_proxies + OMPT_RESULTS; proxy++) {
        struct ompt_tool *found = NULL;
        if (__atomic_compare_exchange_n(&proxy->tool, &found, tool, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE) ||
            found == tool) {
            proxy->shown = (struct ompt_tool){initialize_tool,
                                              tool->finalize ? finalize_tool : NULL, tool->data};
            return &proxy->shown;
        }
    }
    return tool;
}

uintptr_t run_tool_entry(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                         uint32_t index)
{
    enum activity activity = proxies[index] >> RESOURCE_SHIFT;
    uintptr_t target = proxies[index] << 8 >> 8;
    activity_begin(activity, STACK_POINTER, CALLER, target, 0, NULL);
    uintptr_t result =
        MACHINE_CALL_AS_SLOT(target, proxied_slots[index], first, second, third, fourth);
    bool accepted = activity == ACTIVITY_CUDA_INJECTION  ? (int)result != 0
                    : activity == ACTIVITY_HSA_TOOL_LOAD ? (uint8_t)result != 0
                                                         : result != 0;
    uintptr_t answered = 0;
    /* Only a real runtime's result is known to be what the specification says. */
    const struct object *runtime =
        accepted && activity == ACTIVITY_OMPT_START ? objects_at(CALLER) : NULL;
    if (runtime && is_openmp_runtime(runtime->map)) {
        struct ompt_tool *tool = proxy_ompt_result((struct ompt_tool *)result);
        answered = (uintptr_t)(is_ompt_proxy(tool) ? tool_of(&tool->data) : tool)->initialize;
        result = (uintptr_t)tool;
    }
    activity_end(activity, STACK_POINTER, accepted ? OUTCOME_SUCCEEDED : OUTCOME_FAILED, answered);
    return result;
}

static uintptr_t proxy_for_slot(const struct object *object, const char *name,
                                const uintptr_t *slot)
{
    uintptr_t proxy = tools_proxy(name, *slot, object->start);
    if (proxy != *slot)
        proxied_slots[index_of_thunk(proxy)] = slot;
    return proxy;
}

void tools_watch(const struct object *object)
{
    for (size_t i = 0; i < COUNT(entry_points); i++)
        if (entry_points[i].is_linked)
            slots_replace(object, entry_points[i].name, proxy_for_slot);
}
