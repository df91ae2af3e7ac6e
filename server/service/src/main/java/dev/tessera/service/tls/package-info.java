/** The certificate and key of the server's ports. */
package dev.tessera.service.tls;
