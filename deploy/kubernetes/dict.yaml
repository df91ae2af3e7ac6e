# Dictionary servers, which share the shards between them. Their indexes are caches.
apiVersion: v1
kind: ConfigMap
metadata:
  name: tessera-dict
data:
  server.yaml: |
    roles: [dict]
    host: 0.0.0.0
    tls: {certificate: /etc/tessera-tls/tls.crt, key: /etc/tessera-tls/tls.key}
    catalog: jdbc:postgresql://tessera-postgres:5432/tessera?user=tessera
    stores: {default: {path: /srv/tessera}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tessera-dict
spec:
  replicas: 2
  selector:
    matchLabels: {app: tessera-dict}
  template:
    metadata:
      labels: {app: tessera-dict}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: tessera-dict}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: tessera
          image: tessera
          args: [serve, --config, /etc/tessera/server.yaml]
          envFrom:
            - secretRef: {name: tessera}
          env:
            - name: TESSERA_ADVERTISE
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          ports:
            - {name: https, containerPort: 7070}
          startupProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            requests: {cpu: "2", memory: 8Gi}
            # The heap takes half of it.
            limits: {memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/tessera}
            - {name: tls, mountPath: /etc/tessera-tls}
            - {name: store, mountPath: /srv/tessera}
            - {name: home, mountPath: /var/lib/tessera}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: tessera-dict}}
        - {name: tls, secret: {secretName: tessera-tls}}
        - {name: store, persistentVolumeClaim: {claimName: tessera-store}}
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tessera-dict
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: tessera-dict}
