/** The errors that every module throws. */
package dev.tessera.core;
