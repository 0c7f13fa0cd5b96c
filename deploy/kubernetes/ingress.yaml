# For CI outside the cluster. Set the host and its certificate, then add this to `resources`.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: receipts
spec:
  tls:
    - hosts: [receipts.example.com]
      secretName: receipts-tls
  rules:
    - host: receipts.example.com
      http:
        paths:
          - path: /v1/receipts
            pathType: Prefix
            backend:
              service:
                name: receipts
                port: {name: http}
