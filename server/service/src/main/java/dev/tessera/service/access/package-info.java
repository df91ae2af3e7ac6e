/** Users, their tokens and roles, and what each may do, whatever the protocol. */
package dev.tessera.service.access;
