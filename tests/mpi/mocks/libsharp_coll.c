/* Has the name of SHARP's library, which is all that choir looks at. */
int sharp_coll_mock;
