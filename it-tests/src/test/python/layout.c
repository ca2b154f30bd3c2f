/* Prints one column of python_layouts.def, from the headers of the Python that it is built for. */
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#if PY_MINOR_VERSION >= 11
#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#endif
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe_structs.h>
#endif
#include <stddef.h>

#define VALUE(name, value) printf("%s %ld\n", name, (long)(value))
#define FIELD(name, type, member) VALUE(name, offsetof(type, member))
#define DESCRIBED(name, member) \
    printf("%s AT(%zu)\n", name, offsetof(_PyRuntimeState, debug_offsets.member))

static void print_threads(void)
{
#if PY_MINOR_VERSION >= 13
    DESCRIBED("FIRST_INTERPRETER", runtime_state.interpreters_head);
    DESCRIBED("INTERPRETER_NEXT", interpreter_state.next);
    DESCRIBED("INTERPRETER_THREADS", interpreter_state.threads_head);
    DESCRIBED("INTERPRETER_GIL", interpreter_state.ceval_gil);
    DESCRIBED("THREAD_NEXT", thread_state.next);
    DESCRIBED("THREAD_INTERPRETER", thread_state.interp);
    DESCRIBED("THREAD_HANDLE", thread_state.thread_id);
    DESCRIBED("THREAD_FRAME", thread_state.current_frame);
    DESCRIBED("THREAD_STATUS", thread_state.status);
    VALUE("STATUS_ATTACHMENT", offsetof(PyThreadState, state) - offsetof(PyThreadState, _status));
#else
    FIELD("FIRST_INTERPRETER", _PyRuntimeState, interpreters.head);
    FIELD("INTERPRETER_NEXT", PyInterpreterState, next);
    FIELD("THREAD_NEXT", PyThreadState, next);
    FIELD("THREAD_INTERPRETER", PyThreadState, interp);
    FIELD("THREAD_HANDLE", PyThreadState, thread_id);
#if PY_MINOR_VERSION == 12
    FIELD("INTERPRETER_GIL", PyInterpreterState, ceval.gil);
#else
    FIELD("RUNTIME_GIL", _PyRuntimeState, ceval.gil);
#endif
#if PY_MINOR_VERSION >= 11
    FIELD("INTERPRETER_THREADS", PyInterpreterState, threads.head);
    FIELD("THREAD_FRAME", PyThreadState, cframe);
    FIELD("CFRAME_FRAME", _PyCFrame, current_frame);
    FIELD("CFRAME_PREVIOUS", _PyCFrame, previous);
#else
    FIELD("INTERPRETER_THREADS", PyInterpreterState, tstate_head);
    FIELD("THREAD_FRAME", PyThreadState, frame);
#endif
#endif
}

static void print_frames(void)
{
#if PY_MINOR_VERSION <= 10
    FIELD("FRAME_PREVIOUS", PyFrameObject, f_back);
    FIELD("FRAME_CODE", PyFrameObject, f_code);
    FIELD("FRAME_GLOBALS", PyFrameObject, f_globals);
    FIELD("FRAME_INSTRUCTION", PyFrameObject, f_lasti);
    FIELD("FRAME_LOCALS", PyFrameObject, f_localsplus);
    FIELD("FRAME_VALUES", PyFrameObject, f_valuestack);
    FIELD("FRAME_BLOCK_COUNT", PyFrameObject, f_iblock);
    FIELD("FRAME_BLOCKS", PyFrameObject, f_blockstack);
    FIELD("GENERATOR_FRAME", PyGenObject, gi_frame);
#else
    FIELD("FRAME_PREVIOUS", _PyInterpreterFrame, previous);
    FIELD("FRAME_GLOBALS", _PyInterpreterFrame, f_globals);
    FIELD("FRAME_LOCALS", _PyInterpreterFrame, localsplus);
    FIELD("FRAME_OWNER", _PyInterpreterFrame, owner);
    FIELD("GENERATOR_FRAME", PyGenObject, gi_iframe);
#if PY_MINOR_VERSION <= 12
    FIELD("FRAME_CODE", _PyInterpreterFrame, f_code);
    FIELD("FRAME_INSTRUCTION", _PyInterpreterFrame, prev_instr);
#else
    FIELD("FRAME_CODE", _PyInterpreterFrame, f_executable);
    FIELD("FRAME_INSTRUCTION", _PyInterpreterFrame, instr_ptr);
#endif
#if PY_MINOR_VERSION == 11
    FIELD("FRAME_IS_ENTRY", _PyInterpreterFrame, is_entry);
#endif
#if PY_MINOR_VERSION >= 14 && defined Py_GIL_DISABLED
    FIELD("FRAME_COPY", _PyInterpreterFrame, tlbc_index);
    FIELD("CODE_COPIES", PyCodeObject, co_tlbc);
#endif
#endif
}

static void print_code(void)
{
    FIELD("CODE_FILE", PyCodeObject, co_filename);
    FIELD("CODE_NAME", PyCodeObject, co_name);
    FIELD("CODE_FIRST_LINE", PyCodeObject, co_firstlineno);
    FIELD("CODE_NAMES", PyCodeObject, co_names);
    FIELD("CODE_STACK_SIZE", PyCodeObject, co_stacksize);
#if PY_MINOR_VERSION == 9
    FIELD("CODE_LINES", PyCodeObject, co_lnotab);
#else
    FIELD("CODE_LINES", PyCodeObject, co_linetable);
#endif
#if PY_MINOR_VERSION <= 10
    FIELD("CODE_BYTECODE", PyCodeObject, co_code);
    FIELD("CODE_LOCALS", PyCodeObject, co_varnames);
    FIELD("CODE_CELLS", PyCodeObject, co_cellvars);
    FIELD("CODE_FREE_CELLS", PyCodeObject, co_freevars);
#else
    FIELD("CODE_BYTECODE", PyCodeObject, co_code_adaptive);
    FIELD("CODE_LOCALS", PyCodeObject, co_localsplusnames);
    FIELD("CODE_HANDLERS", PyCodeObject, co_exceptiontable);
#endif
    FIELD("FUNCTION_CODE", PyFunctionObject, func_code);
    FIELD("FUNCTION_GLOBALS", PyFunctionObject, func_globals);
    FIELD("FUNCTION_CLOSURE", PyFunctionObject, func_closure);
}

static void print_objects(void)
{
    VALUE("OBJECT_BODY", sizeof(PyObject));
    FIELD("OBJECT_TYPE", PyObject, ob_type);
    FIELD("TYPE_NAME", PyTypeObject, tp_name);
    FIELD("TYPE_SIZE", PyTypeObject, tp_basicsize);
    FIELD("TYPE_FLAGS", PyTypeObject, tp_flags);
    FIELD("TYPE_MEMBERS", PyTypeObject, tp_members);
    FIELD("TYPE_BASE", PyTypeObject, tp_base);
    FIELD("TYPE_DICT_OFFSET", PyTypeObject, tp_dictoffset);
    FIELD("TYPE_KEYS", PyHeapTypeObject, ht_cached_keys);
    FIELD("TUPLE_ITEMS", PyTupleObject, ob_item);
    FIELD("BYTES_DATA", PyBytesObject, ob_sval);
    FIELD("TEXT_STATE", PyASCIIObject, state);
    VALUE("TEXT_ASCII", sizeof(PyASCIIObject));
    VALUE("TEXT_WIDE", sizeof(PyCompactUnicodeObject));
    PyASCIIObject text = {.state.kind = 1};
    unsigned state;
    memcpy(&state, &text.state, sizeof state);
    VALUE("TEXT_KIND_SHIFT", __builtin_ctz(state));
    FIELD("DICT_KEYS", PyDictObject, ma_keys);
    FIELD("DICT_VALUES", PyDictObject, ma_values);
#if PY_MINOR_VERSION >= 11
    FIELD("KEYS_COUNT", PyDictKeysObject, dk_nentries);
    FIELD("KEYS_INDICES", PyDictKeysObject, dk_indices);
    FIELD("VALUES_ITEMS", PyDictValues, values);
#endif
}

int main(void)
{
    print_threads();
    print_frames();
    print_code();
    print_objects();
    return 0;
}
