/** A cube's definition, as it is once its file has been checked. */
package dev.tessera.core.model;
