# One container that does everything. Its data is in the volume /var/lib/tessera.
host: 0.0.0.0
tls: {certificate: /etc/tessera-tls/tls.crt, key: /etc/tessera-tls/tls.key}
