/* Keeps other people's text from acting on a terminal. */
#ifndef CHOIR_TEXT_PRINTABLE_H
#define CHOIR_TEXT_PRINTABLE_H

/* Turns each control character of UTF-8 text into question marks. */
void make_printable(char *text);

#endif
