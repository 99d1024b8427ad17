/* The Python type `Hit`, as the module tfidf_c._native._hit. It is no part of the core. A class
 * written in Python takes three times as long to make a thousand hits as the search takes to find
 * them, half of that in the cycle collector. */
#include <Python.h>

#include "tfidf.h"

/* `stored` is a tuple of the ids, texts and metadata. Each is None, or gives a value by segment and
 * then row; a segment may be None too. It never leads back to a hit, so hits make no cycles. */
enum { IDS, TEXTS, METADATA };

typedef struct {
    PyObject_HEAD
    PyObject *stored;
    double score;
    int64_t number; /* the id, if no ids are stored */
    uint32_t segment, row;
} hit;

static PyObject *make(PyTypeObject *type, PyObject *stored, double score, int64_t number,
                      uint32_t segment, uint32_t row) {
    hit *made = PyObject_New(hit, type);
    if (!made) return NULL;
    made->stored = Py_NewRef(stored);
    made->score = score;
    made->number = number;
    made->segment = segment;
    made->row = row;
    return (PyObject *)made;
}

static void hit_free(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    Py_DECREF(((hit *)self)->stored);
    PyObject_Free(self);
    Py_DECREF(type);
}

/* Returns container[index], or None if the container is None. Takes over the container. */
static PyObject *item_of(PyObject *container, uint32_t index) {
    if (!container || container == Py_None) return container;
    PyObject *key = PyLong_FromUnsignedLong(index);
    PyObject *item = key ? PyObject_GetItem(container, key) : NULL;
    Py_XDECREF(key);
    Py_DECREF(container);
    return item;
}

static PyObject *stored_value(const hit *self, int column) {
    PyObject *by_segment = Py_XNewRef(PyTuple_GetItem(self->stored, column));
    return item_of(item_of(by_segment, self->segment), self->row);
}

static PyObject *get_id(PyObject *self, void *Py_UNUSED(closure)) {
    const hit *found = (hit *)self;
    if (PyTuple_GetItem(found->stored, IDS) == Py_None) return PyLong_FromLongLong(found->number);
    return stored_value(found, IDS);
}

static PyObject *get_score(PyObject *self, void *Py_UNUSED(closure)) {
    return PyFloat_FromDouble(((hit *)self)->score);
}

static PyObject *get_text(PyObject *self, void *Py_UNUSED(closure)) {
    return stored_value((hit *)self, TEXTS);
}

static PyObject *get_metadata(PyObject *self, void *Py_UNUSED(closure)) {
    PyObject *stored = stored_value((hit *)self, METADATA);
    if (!stored) return NULL;
    PyObject *copy = stored == Py_None ? PyDict_New() : PyDict_Copy(stored);
    Py_DECREF(stored);
    return copy;
}

static PyGetSetDef fields[] = {
    {"id", get_id, NULL, "The document's id.", NULL},
    {"score", get_score, NULL, "Its score for the query.", NULL},
    {"text", get_text, NULL, "Its text, or None if the index does not store text.", NULL},
    {"metadata", get_metadata, NULL, "Its metadata, as a new dict each time.", NULL},
    {0},
};

/* The first `count` fields. */
static PyObject *as_tuple(PyObject *self, Py_ssize_t count) {
    PyObject *values = PyTuple_New(count);
    for (Py_ssize_t i = 0; values && i < count; i++) {
        PyObject *value = fields[i].get(self, NULL);
        if (!value || PyTuple_SetItem(values, i, value) < 0) Py_CLEAR(values);
    }
    return values;
}

static PyObject *hit_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"id", "score", "text", "metadata", NULL};
    PyObject *id, *text, *metadata;
    double score;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "OdOO!:Hit", names, &id, &score, &text,
                                     &PyDict_Type, &metadata))
        return NULL;
    PyObject *stored = Py_BuildValue("((O))((O))((N))", id, text, PyDict_Copy(metadata));
    PyObject *made = stored ? make(type, stored, score, 0, 0, 0) : NULL;
    Py_XDECREF(stored);
    return made;
}

static PyObject *hit_iterate(PyObject *self) {
    PyObject *values = as_tuple(self, 4), *iterator = values ? PyObject_GetIter(values) : NULL;
    Py_XDECREF(values);
    return iterator;
}

static PyObject *hit_compare(PyObject *self, PyObject *other, int operator) {
    if (Py_TYPE(other) != Py_TYPE(self) || (operator != Py_EQ && operator != Py_NE))
        return Py_NewRef(Py_NotImplemented); /* since 3.12 the macro for this takes no reference */
    PyObject *mine = as_tuple(self, 4), *theirs = mine ? as_tuple(other, 4) : NULL;
    PyObject *result = theirs ? PyObject_RichCompare(mine, theirs, operator) : NULL;
    Py_XDECREF(mine);
    Py_XDECREF(theirs);
    return result;
}

static Py_hash_t hit_hash(PyObject *self) {
    PyObject *values = as_tuple(self, 2);
    Py_hash_t hash = values ? PyObject_Hash(values) : -1;
    Py_XDECREF(values);
    return hash;
}

static PyObject *hit_repr(PyObject *self) {
    PyObject *values = as_tuple(self, 4);
    if (!values) return NULL;
    PyObject *text = PyUnicode_FromFormat("Hit(id=%R, score=%R, text=%R, metadata=%R)",
                                          PyTuple_GetItem(values, 0), PyTuple_GetItem(values, 1),
                                          PyTuple_GetItem(values, 2), PyTuple_GetItem(values, 3));
    Py_DECREF(values);
    return text;
}

static PyObject *hit_reduce(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    return Py_BuildValue("ON", Py_TYPE(self), as_tuple(self, 4));
}

static PyObject *hit_to_dict(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    PyObject *values = PyDict_New();
    for (const PyGetSetDef *field = fields; values && field->name; field++) {
        PyObject *value = field->get(self, NULL);
        if (!value || PyDict_SetItemString(values, field->name, value) < 0) Py_CLEAR(values);
        Py_XDECREF(value);
    }
    return values;
}

static PyObject *hit_to_json(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    PyObject *module = PyImport_ImportModule("tfidf_c._base.strict_json");
    if (!module) return NULL;
    PyObject *text = PyObject_CallMethod(module, "strict_json", "N", hit_to_dict(self, NULL));
    Py_DECREF(module);
    return text;
}

/* Hit._list(stored, address) makes a list of the tfidf_hits at that address. */
static PyObject *hit_list(PyObject *type, PyObject *arguments) {
    PyObject *stored, *address;
    if (!PyArg_ParseTuple(arguments, "O!O", &PyTuple_Type, &stored, &address)) return NULL;
    const tfidf_hits *hits = PyLong_AsVoidPtr(address);
    if (PyErr_Occurred()) return NULL;
    PyObject *list = PyList_New((Py_ssize_t)hits->count);
    for (size_t i = 0; list && i < hits->count; i++) {
        PyObject *made = make((PyTypeObject *)type, stored, hits->scores[i], hits->numbers[i],
                              hits->segments[i], hits->rows[i]);
        if (!made || PyList_SetItem(list, (Py_ssize_t)i, made) < 0) Py_CLEAR(list);
    }
    return list;
}

static PyMethodDef methods[] = {
    {"to_dict", hit_to_dict, METH_NOARGS, "to_dict($self, /)\n--\n\nReturn its fields by name."},
    {"to_json", hit_to_json, METH_NOARGS,
     "to_json($self, /)\n--\n\n"
     "Return it as JSON. Dates become ISO strings, and NaN and infinities null."},
    {"__reduce__", hit_reduce, METH_NOARGS, NULL},
    {"_list", hit_list, METH_VARARGS | METH_CLASS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "Hit(id, score, text, metadata)\n--\n\n"
                "A document that a search found, as it was then. It unpacks into its fields.\n\n"
                ">>> from tfidf_c import Index\n"
                ">>> index = Index()\n"
                ">>> index.add(['plum jam', 'rye bread'], ids=['a', 'b'])\n"
                "['a', 'b']\n"
                ">>> [(hit.id, round(hit.score, 3), hit.text) for hit in index.search('plum')]\n"
                "[('a', 0.277, None)]\n"},
    {Py_tp_new, hit_new},
    {Py_tp_dealloc, hit_free},
    {Py_tp_getset, fields},
    {Py_tp_methods, methods},
    {Py_tp_iter, hit_iterate},
    {Py_tp_richcompare, hit_compare},
    {Py_tp_hash, hit_hash},
    {Py_tp_repr, hit_repr},
    {0},
};

PyMODINIT_FUNC PyInit__hit(void) {
    static PyType_Spec spec = {"tfidf_c.Hit", sizeof(hit), 0, Py_TPFLAGS_IMMUTABLETYPE, slots};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_hit", .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    PyObject *type = module ? PyType_FromSpec(&spec) : NULL;
    if (!type || PyModule_AddObjectRef(module, "Hit", type) < 0) Py_CLEAR(module);
    Py_XDECREF(type);
    return module;
}
