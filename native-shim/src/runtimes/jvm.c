#include "runtimes/jvm.h"
#include "glibc/dynamic.h"
#include "glibc/glibc_private.h"
#include "glibc/real.h"
#include "thread/record.h"
#include <jni.h>

#define AGENT_FILE_NAME "initwatch-agent.jar"
/* -javaagent is this plus --add-modules, which discards the archived module graph: 50 ms. Only a
 * program that starts from a module needs java.instrument added. */
#define AGENT_OPTION "-agentlib:instrument="

enum { OLDEST_RELEASE = 17 };

uintptr_t jvm_start, jvm_size;
static const struct link_map *jvm_map;
static jint (*real_create)(JavaVM **, void **, void *);
static __thread jint (*next_on_load)(JavaVM *, void *) __attribute__((tls_model("initial-exec")));

/* With these, the JVM would refuse an agent, or archive its classes. */
static const char *const options_without_agent[] = {
    "-Djava.system.class.loader",
    "-Djava.security.manager",
    "limit-modules",
    "-Xshare:dump",
    "-Xshare:on",
    "ArchiveClassesAtExit",
    "AutoCreateSharedArchive",
    "RecordDynamicDumpInfo",
    "DumpLoadedClassList",
    "-XX:AOT",
};

void jvm_look_in(const struct object *object)
{
    if (!dynamic_symbol(object->map, "gHotSpotVMStructs"))
        return;
    jvm_map = object->map;
    jvm_start = object->start;
    jvm_size = object->end - object->start;
}

static uintptr_t exported_word(const char *name)
{
    const uintptr_t *word = (const uintptr_t *)dynamic_address(jvm_map, name);
    return word ? *word : 0;
}

/* Zero before JDK 9, which fills the number in as it starts. */
static int release_of_jvm(void)
{
    uintptr_t stride = exported_word("gHotSpotVMStructEntryArrayStride");
    uintptr_t field_at = exported_word("gHotSpotVMStructEntryFieldNameOffset");
    uintptr_t address_at = exported_word("gHotSpotVMStructEntryAddressOffset");
    for (uintptr_t entry = exported_word("gHotSpotVMStructs"); entry && stride; entry += stride) {
        const char *field = *(const char *const *)(entry + field_at);
        if (!field)
            break;
        if (text_equals(field, "_vm_major_version"))
            return **(const int *const *)(entry + address_at);
    }
    return 0;
}

/* Writes the path of a file in the folder of an object, and tells whether it can be read. */
static bool find_beside(const struct link_map *map, const char *name, char *path)
{
    text_append(path, path + PATH_BYTES, map->l_name);
    text_append((char *)text_file_name(path), path + PATH_BYTES, name);
    return SYSCALL(faccessat, AT_FDCWD, path, R_OK) == 0;
}

static bool rules_out_agent(const char *options)
{
    for (; options && *options; options++)
        for (size_t i = 0; i < COUNT(options_without_agent); i++)
            if (*options == *options_without_agent[i] &&
                text_after(options, options_without_agent[i]))
                return true;
    return false;
}

static bool has_main_module(const JavaVMInitArgs *arguments)
{
    for (jint i = 0; i < arguments->nOptions; i++)
        if (text_after(arguments->options[i].optionString, "-Djdk.module.main"))
            return true;
    return false;
}

/* A JVM that cannot load its agent does not start, so any doubt means no agent. */
static const char *obstacle_to_agent(const JavaVMInitArgs *arguments, char *jar)
{
    char **environment = glibc_environment();
    bool ruled_out = rules_out_agent(environment_value(environment, "JAVA_TOOL_OPTIONS=")) ||
                     rules_out_agent(environment_value(environment, "_JAVA_OPTIONS="));
    for (jint i = 0; i < arguments->nOptions; i++)
        ruled_out |= rules_out_agent(arguments->options[i].optionString);
    if (ruled_out)
        return "a JVM ran without the agent, which its options (class archiving, a system class "
               "loader, a security manager or limited modules) rule out";
    if (!find_beside(jvm_map, "../libinstrument.so", jar))
        return "a JVM ran without the agent, because its runtime lacks the java.instrument module";
    if (!find_beside(real_shim_map(), AGENT_FILE_NAME, jar) || text_has(jar, '='))
        return "a JVM ran without the agent, because it could not read " AGENT_FILE_NAME;
    return NULL;
}

/* An option given here, unlike one in JAVA_TOOL_OPTIONS, prints nothing and is not inherited. */
static jint create_with_agent(JavaVM **vm, void **env, void *raw_arguments)
{
    static char option[sizeof AGENT_OPTION + PATH_BYTES];
    const JavaVMInitArgs *given = raw_arguments;
    const char *wanted = environment_value(glibc_environment(), "INITWATCH_AGENT=");
    bool is_too_old = release_of_jvm() < OLDEST_RELEASE;
    /* The probe has the same words, so that they are told once. */
    if (is_too_old)
        RECORD(KIND_GAP, VALUES(LOSS_PROBE),
               TEXTS("Java's waits are not read before Java 17, only the native ones"));
    if (is_too_old || !given || given->version < JNI_VERSION_1_2 || given->nOptions < 0 ||
        (wanted && text_equals(wanted, "off")))
        return real_create(vm, env, raw_arguments);
    char *jar = text_append(option, option + sizeof option,
                            has_main_module(given) ? "-javaagent:" : AGENT_OPTION);
    const char *obstacle = obstacle_to_agent(given, jar);
    JavaVMOption *options = REAL(malloc)((given->nOptions + 1UL) * sizeof *options);
    if (obstacle)
        RECORD(KIND_GAP, VALUES(LOSS_PREDICTION), TEXTS(obstacle));
    JavaVMInitArgs arguments = *given;
    if (options && !obstacle) {
        options[0] = (JavaVMOption){option, NULL};
        bytes_copy(options + 1, given->options, given->nOptions * sizeof *options);
        arguments.options = options;
        arguments.nOptions++;
    }
    jint result = real_create(vm, env, &arguments);
    REAL(free)(options);
    return result;
}

static jint on_load(JavaVM *vm, void *reserved)
{
    jint (*target)(JavaVM *, void *) = next_on_load;
    activity_begin(ACTIVITY_JNI_ONLOAD, STACK_POINTER, CALLER, (uintptr_t)target, 0, NULL);
    jint version = target(vm, reserved);
    activity_end(ACTIVITY_JNI_ONLOAD, STACK_POINTER,
                 version < 0 ? OUTCOME_FAILED : OUTCOME_SUCCEEDED, 0);
    return version;
}

uintptr_t jvm_proxy(const char *name, uintptr_t address, uintptr_t caller)
{
    if (jvm_contains(address) && text_equals(name, "JNI_CreateJavaVM")) {
        real_create = (__typeof__(real_create))address;
        return (uintptr_t)create_with_agent;
    }
    /* Under its library lock, the JDK calls the function next, once, and on this thread. */
    if (address && jvm_contains(caller) && text_equals(name, "JNI_OnLoad") &&
        hold_resource(self.holds[self.top]) == RESOURCE_JAVA_LIBRARY_LOCK) {
        next_on_load = (__typeof__(next_on_load))address;
        return (uintptr_t)on_load;
    }
    return address;
}
