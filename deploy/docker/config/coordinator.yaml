# For compose.yaml. The catalog's password comes from TESSERA_CATALOG_PASSWORD.
roles: [coordinator]
host: 0.0.0.0
tls: {certificate: /etc/tessera-tls/tls.crt, key: /etc/tessera-tls/tls.key}
catalog: jdbc:postgresql://postgres:5432/tessera?user=tessera
stores: {default: {path: /srv/tessera}}
