/** Global dictionaries, which give each text value one id, so that distinct counts from any segments can be united. */
package dev.tessera.dict;
