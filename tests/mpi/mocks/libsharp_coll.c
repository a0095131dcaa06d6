/* A library with the name of SHARP's, which is all that choir looks at. */
int sharp_coll_mock;
