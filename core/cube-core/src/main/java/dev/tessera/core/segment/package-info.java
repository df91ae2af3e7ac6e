/** The file format of parts, with its writer and its scans. {@link dev.tessera.core.segment.Part} describes it. */
package dev.tessera.core.segment;
