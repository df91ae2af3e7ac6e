/** The servers that share a catalog: electing the coordinator, and following its changes. */
package dev.tessera.service.cluster;
