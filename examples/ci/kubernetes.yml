# Runs a project's specs in four pods. Apply this file, wait for the shards, then let the merge start:
#   kubectl apply -f kubernetes.yml
#   kubectl wait --for=condition=complete --timeout=40m job/cypress-shards
#   kubectl patch job/cypress-merge -p '{"spec":{"suspend":false}}'
#   kubectl logs --follow job/cypress-merge
# `your-e2e-image` holds the project with its node_modules and Cypress's binary, in its working folder.
# Before another run, `kubectl delete -f kubernetes.yml`, so that no old archive stands in for a missing shard.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: cypress-archives
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: cypress-shards
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 1
  activeDeadlineSeconds: 2400
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: shard
          image: your-e2e-image
          command: [sh, -c]
          args:
            # Kubernetes counts from 0 and cyscope from 1. Exit 1 is a failed test, which the merge reports.
            - |
              shard=$((JOB_COMPLETION_INDEX + 1))
              npx cyscope run --shard "$shard/$SHARDS" || [ $? -eq 1 ] || exit 2
              npx cyscope export archive --out "/archives/shard-$shard.zip"
          env:
            - { name: CI, value: 'true' }
            - { name: SHARDS, value: '4' } # The same as `completions`.
            - { name: CYPRESS_BASE_URL, value: 'http://your-app' }
          resources:
            requests: { cpu: '2', memory: 4Gi }
          volumeMounts:
            - { name: archives, mountPath: /archives }
            - { name: shared-memory, mountPath: /dev/shm }
      volumes:
        - name: archives
          persistentVolumeClaim: { claimName: cypress-archives }
        - name: shared-memory
          emptyDir: { medium: Memory }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: cypress-merge
spec:
  suspend: true
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: merge
          image: your-e2e-image
          command: [sh, -c]
          args:
            # The job fails if a test failed or a shard is missing.
            - |
              npx cyscope import /archives/shard-*.zip
              verdict=$?
              npx cyscope export report --out /archives/report.html
              exit $verdict
          env:
            - { name: CI, value: 'true' }
          volumeMounts:
            - { name: archives, mountPath: /archives }
      volumes:
        - name: archives
          persistentVolumeClaim: { claimName: cypress-archives }
