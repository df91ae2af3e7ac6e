# Query servers. They keep only caches, and pass other calls on to the active coordinator.
apiVersion: v1
kind: ConfigMap
metadata:
  name: tessera-query
data:
  server.yaml: |
    roles: [query]
    host: 0.0.0.0
    tls: {certificate: /etc/tessera-tls/tls.crt, key: /etc/tessera-tls/tls.key}
    catalog: jdbc:postgresql://tessera-postgres:5432/tessera?user=tessera
    stores: {default: {path: /srv/tessera}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tessera-query
spec:
  replicas: 2
  selector:
    matchLabels: {app: tessera-query}
  template:
    metadata:
      labels: {app: tessera-query}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: tessera-query}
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
            - {name: postgres, containerPort: 7432}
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
        - {name: config, configMap: {name: tessera-query}}
        - {name: tls, secret: {secretName: tessera-tls}}
        - {name: store, persistentVolumeClaim: {claimName: tessera-store}}
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tessera-query
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: tessera-query}
---
apiVersion: v1
kind: Service
metadata:
  name: tessera
spec:
  selector: {app: tessera-query}
  # A PostgreSQL client cancels a query over a second connection, which has to reach the same server.
  sessionAffinity: ClientIP
  ports:
    - {name: https, port: 7070, targetPort: https}
    - {name: postgres, port: 7432, targetPort: postgres}
