/** JSON, as the API spells it and as the catalog keeps it. */
package dev.tessera.store;
