/* The module tfidf_c._native._untracked, which is no part of the core. Python's cycle collector
 * goes through every named tuple again and again as a result grows, so that a large result takes
 * twice as long for each item as a small one. Tuples of strings and numbers can make no cycle. */
#include <Python.h>

static PyObject *untracked_list(PyObject *Py_UNUSED(module), PyObject *records) {
    PyObject *iterator = PyObject_GetIter(records), *list = iterator ? PyList_New(0) : NULL;
    for (PyObject *record; list && (record = PyIter_Next(iterator)); Py_DECREF(record)) {
        if (PyTuple_Check(record)) PyObject_GC_UnTrack(record);
        if (PyList_Append(list, record) < 0) Py_CLEAR(list);
    }
    Py_XDECREF(iterator);
    if (PyErr_Occurred()) Py_CLEAR(list);
    return list;
}

PyMODINIT_FUNC PyInit__untracked(void) {
    static PyMethodDef methods[] = {{"untracked_list", untracked_list, METH_O, NULL}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_untracked",
                                     .m_methods = methods};
    return PyModule_Create(&definition);
}
