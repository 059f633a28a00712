# In this folder: cp example.env .env, fill it in, then docker compose up --detach --build
name: clarify

x-clarify: &clarify
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: .env
  environment:
    REDIS_URL: redis://redis:6379
    HOST: 0.0.0.0
    PORT: "3000"
  # For a model server on this machine, since loopback here is the container.
  extra_hosts: ["host.docker.internal:host-gateway"]
  depends_on:
    redis:
      condition: service_healthy
  restart: unless-stopped
  # Running jobs get twenty seconds to end.
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  redis:
    image: redis:7-alpine
    # `always`: an answer that was acknowledged is on the disk.
    command: redis-server --appendonly yes --appendfsync always --maxmemory-policy noeviction
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      retries: 60
    restart: unless-stopped

  # Every platform that has a token, /mcp if it has one, and a set of workers.
  bot:
    <<: *clarify
    command: run
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - data:/data

  # More capacity: docker compose up --detach --scale worker=3
  worker:
    <<: *clarify
    command: worker

volumes:
  redis:
  data:
