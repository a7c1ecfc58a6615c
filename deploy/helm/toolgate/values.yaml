image:
  # Required. Build deploy/Dockerfile and push it to a registry of your own.
  repository: ''
  # The chart's appVersion if empty.
  tag: ''
  pullSecrets: []

# Required. A Secret of yours with DATABASE_URL, AMQP_URL, TOOLGATE_SECRET_KEY and TOOLGATE_ADMIN_TOKEN. It may also
# have TOOLGATE_OTHER_SECRET_KEYS, TOOLGATE_WEBHOOK_URL, TOOLGATE_WEBHOOK_SECRET and TOOLGATE_LLM_API_KEY, and for
# autoscaling it needs RABBITMQ_MANAGEMENT_URL.
secretName: ''

# A Secret whose ca.crt holds the private authorities of PostgreSQL and RabbitMQ, in PEM.
caSecretName: ''

# Required. Where agents reach the edge, such as https://tools.example.com.
publicUrl: ''

# Variables for every role.
env:
  # An sslmode in DATABASE_URL comes first.
  PGSSLMODE: verify-full
  TOOLGATE_QUEUE_TYPE: quorum

# What every role and pool has, unless it sets its own. Maps are merged.
defaults:
  replicas: 2
  # The longest timeoutMs, 30 s by default, and 30 s more.
  terminationGracePeriodSeconds: 60
  resources:
    requests: { cpu: 500m, memory: 256Mi }
    limits: { memory: 1Gi }
  # Variables, each a value or a source such as { secretKeyRef: { name: desk, key: password } }.
  env: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []

edge: {}

admin:
  replicas: 1
  resources:
    requests: { cpu: 100m }
    # A large document is parsed in memory.
    limits: { memory: 2Gi }

# It needs TOOLGATE_LLM_BASE_URL and TOOLGATE_LLM_MODEL in its env.
chat:
  enabled: false

# A Deployment for each pool, by the pool's name. Beside the fields of `defaults`:
#   concurrency: calls at once from each queue, for each worker (256)
#   tools:       the path of a module of coded tools in the pool's image
#   gateway:     the gateway that gets those tools (default)
#   image:       a whole image name with its tag, in place of the one above
#   upstreams:   for autoscaling a pool other than http: its upstreams, each as gateway/name
#   autoscaling: needs KEDA. { maxReplicas: 10 } turns it on, and `replicas` is then the least.
#                utilization is the share of `concurrency`, and of the CPU request, to aim at (75).
pools:
  http: {}

# For the edge alone. Turn the controller's response buffering off, and let it take bodies of 4 MiB.
ingress:
  enabled: false
  className: ''
  annotations: {}
  tlsSecretName: ''
