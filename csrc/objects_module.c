/* The module tfidf_c._native._objects, which is no part of the core: the few things that only
 * Python's C API can do with its objects. _objects.pyi says what each function does. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "tfidf.h"

#define MOST_WIDE (1 << 21) /* characters: UTF-32 is quick only while it stays in cache */
#define FETCH_AHEAD 16      /* strings, whose flags lie two object headers in */

/* Python's cycle collector goes through every named tuple again and again as a result grows, so
 * that a large result takes twice as long for each item as a small one. */
static PyObject *untracked_list(PyObject *Py_UNUSED(module), PyObject *records) {
    PyObject *iterator = PyObject_GetIter(records), *list = iterator ? PyList_New(0) : NULL;
    for (PyObject *record; list && (record = PyIter_Next(iterator)); Py_DECREF(record)) {
        for (Py_ssize_t i = 0; PyTuple_Check(record) && i < PyTuple_Size(record); i++)
            if (PyList_CheckExact(PyTuple_GetItem(record, i)))
                PyObject_GC_UnTrack(PyTuple_GetItem(record, i));
        if (PyTuple_Check(record)) PyObject_GC_UnTrack(record);
        if (PyList_Append(list, record) < 0) Py_CLEAR(list);
    }
    Py_XDECREF(iterator);
    if (PyErr_Occurred()) Py_CLEAR(list);
    return list;
}

static PyCFunction is_ascii; /* str.isascii, since a call through Python takes as long as the rest */

/* Fills in a row's source, all but where its UTF-32 will lie. An ASCII string is its own UTF-8. Any
 * other would keep its UTF-8 for life if asked for it, so it is copied. */
static bool find_source(PyObject *rows, Py_ssize_t row, PyObject *text, Py_ssize_t *wide,
                        tfidf_source *source) {
    PyObject *answer = is_ascii ? is_ascii(text, NULL) : Py_NewRef(Py_False);
    if (!answer) return false;
    bool ascii = answer == Py_True;
    Py_DECREF(answer);
    Py_ssize_t length = ascii ? 0 : PyUnicode_GetLength(text);
    const char *start = NULL;
    if (ascii) {
        if (!(start = PyUnicode_AsUTF8AndSize(text, &length))) return false;
    } else if (*wide + length <= MOST_WIDE) {
        *wide += length;
    } else {
        PyObject *encoded = PyUnicode_AsEncodedString(text, "utf-8", "surrogatepass");
        if (!encoded || PyList_SetItem(rows, row, encoded) < 0) return false;
        start = PyBytes_AsString(encoded), length = PyBytes_Size(encoded);
    }
    *source = (tfidf_source){start, (uint32_t)Py_MIN(length, UINT32_MAX),
                             start ? TFIDF_UTF8 : TFIDF_UTF32};
    return true;
}

static PyObject *string_sources(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *given, *text_of, *room_for, *result = NULL, *codes = NULL;
    Py_ssize_t first_row, wide = 0;
    if (!PyArg_ParseTuple(arguments, "OnOO", &given, &first_row, &text_of, &room_for)) return NULL;
    PyObject *rows = PySequence_List(given); /* a copy, which no other thread can change */
    if (!rows) return NULL;
    Py_ssize_t count = PyList_Size(rows);
    PyObject *found = PyByteArray_FromStringAndSize(NULL, count * (Py_ssize_t)sizeof(tfidf_source));
    if (!found) goto end;
    tfidf_source *sources = (tfidf_source *)PyByteArray_AsString(found);
    for (Py_ssize_t row = 0; row < count; row++) {
        __builtin_prefetch(PyList_GetItem(rows, Py_MIN(row + FETCH_AHEAD, count - 1)) + 2);
        PyObject *value = PyList_GetItem(rows, row);
        if (!PyUnicode_CheckExact(value) && !PyUnicode_Check(value)) {
            value = PyObject_CallFunction(text_of, "On", value, first_row + row);
            if (!value || PyList_SetItem(rows, row, value) < 0) goto end;
            if (!PyUnicode_Check(value) && !PyErr_BadArgument()) goto end;
        }
        if (!find_source(rows, row, value, &wide, sources + row)) goto end;
    }
    unsigned long long address = 0;
    codes = wide ? PyObject_CallFunction(room_for, "n", wide * sizeof(Py_UCS4)) : Py_NewRef(Py_None);
    if (!codes || (wide && !PyArg_ParseTuple(codes, "KO", &address, &(PyObject *){NULL}))) goto end;
    Py_UCS4 *next = (Py_UCS4 *)(uintptr_t)address;
    for (Py_ssize_t row = 0; wide && row < count; row++) {
        if (sources[row].encoding != TFIDF_UTF32) continue;
        sources[row].start = next;
        if (!PyUnicode_AsUCS4(PyList_GetItem(rows, row), next, sources[row].length, 0)) goto end;
        next += sources[row].length;
    }
    result = Py_BuildValue("O(OO)", found, rows, codes);
end:
    Py_XDECREF(codes);
    Py_XDECREF(found);
    Py_DECREF(rows);
    return result;
}

/* Counting a reference waits for its object, and holds back the next: so they are fetched ahead. */
static PyObject *items_at(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *list;
    const char *bytes;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "O!y#", &PyList_Type, &list, &bytes, &size)) return NULL;
    const int64_t *places = (const int64_t *)bytes;
    Py_ssize_t count = size / (Py_ssize_t)sizeof *places;
    PyObject *found = PyList_New(count), *some[FETCH_AHEAD];
    for (Py_ssize_t first = 0; found && first < count; first += FETCH_AHEAD) {
        Py_ssize_t taken = Py_MIN(count - first, FETCH_AHEAD);
        for (Py_ssize_t i = 0; i < taken; i++)
            __builtin_prefetch(some[i] = PyList_GetItem(list, places[first + i]));
        if (PyErr_Occurred()) Py_CLEAR(found);
        for (Py_ssize_t i = 0; found && i < taken; i++)
            PyList_SetItem(found, first + i, Py_NewRef(some[i]));
    }
    return found;
}

static PyObject *columns_in(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *vocabulary;
    unsigned long long address;
    if (!PyArg_ParseTuple(arguments, "O!K", &PyDict_Type, &vocabulary, &address)) return NULL;
    const tfidf_strings *terms = (const tfidf_strings *)(uintptr_t)address;
    PyObject *found = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(terms->count * sizeof(int32_t)));
    for (uint64_t i = 0; found && i < terms->count; i++) {
        Py_ssize_t size = (Py_ssize_t)(terms->offsets[i + 1] - terms->offsets[i]);
        const char *start = (const char *)terms->bytes + terms->offsets[i];
        PyObject *term = PyUnicode_DecodeUTF8(start, size, "surrogatepass");
        PyObject *value = term ? Py_XNewRef(PyDict_GetItemWithError(vocabulary, term)) : NULL;
        PyObject *number = value ? PyNumber_Long(value) : NULL;
        Py_ssize_t column = number ? PyNumber_AsSsize_t(number, NULL) : -1;
        if (column < -1 || column >= PyDict_Size(vocabulary))
            PyErr_SetString(PyExc_ValueError, "vocabulary_ has a column outside the matrix");
        ((int32_t *)PyByteArray_AsString(found))[i] = (int32_t)column;
        Py_XDECREF(number);
        Py_XDECREF(value);
        Py_XDECREF(term);
        if (PyErr_Occurred()) Py_CLEAR(found);
    }
    return found;
}

static PyObject *capsule_address(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "Os", &capsule, &name)) return NULL;
    void *address = PyCapsule_GetPointer(capsule, name);
    return address ? PyLong_FromVoidPtr(address) : NULL;
}

PyMODINIT_FUNC PyInit__objects(void) {
    static PyMethodDef methods[] = {{"untracked_list", untracked_list, METH_O, NULL},
                                    {"string_sources", string_sources, METH_VARARGS, NULL},
                                    {"items_at", items_at, METH_VARARGS, NULL},
                                    {"columns_in", columns_in, METH_VARARGS, NULL},
                                    {"capsule_address", capsule_address, METH_VARARGS, NULL},
                                    {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_objects",
                                     .m_methods = methods};
    PyObject *empty = PyUnicode_FromString("");
    PyObject *method = empty ? PyObject_GetAttrString(empty, "isascii") : NULL;
    if (method && PyCFunction_Check(method) && PyCFunction_GetFlags(method) == METH_NOARGS)
        is_ascii = PyCFunction_GetFunction(method);
    Py_XDECREF(method);
    Py_XDECREF(empty);
    return PyErr_Occurred() ? NULL : PyModule_Create(&definition);
}
