/** Turns Apache Kylin's metadata into cube files. */
package dev.tessera.cli.kylin;
