/** Opens and uploads the parts of segments. */
package dev.tessera.store.part;
