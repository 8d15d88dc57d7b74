# Built from the repository's root: docker build -f infra/Dockerfile .

FROM node:26-slim AS build
WORKDIR /build
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# `--omit=dev` would keep TypeScript and BullMQ, which are optional peers of Bull Board.
RUN npm run build \
 && npm pkg delete devDependencies \
 && npm prune --omit=peer --ignore-scripts --no-audit --no-fund \
 && rm -r node_modules/better-sqlite3/deps

FROM node:26-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ffmpeg \
 && rm -r /var/lib/apt/lists/*
COPY --from=build /build/node_modules /opt/tgmirror/node_modules
COPY --from=build /build/package.json /build/LICENSE /opt/tgmirror/
COPY --from=build /build/bin /opt/tgmirror/bin
COPY --from=build /build/dist /opt/tgmirror/dist
RUN ln -s /opt/tgmirror/bin/tgmirror.js /usr/local/bin/tgmirror \
 && install -d -o node -g node -m 700 /data

ENV NODE_ENV=production TGMIRROR_DATA_DIR=/data TGMIRROR_HTTP_HOST=0.0.0.0 TGMIRROR_HTTP_PORT=8787
USER node
# Mount tgmirror.yaml here.
WORKDIR /etc/tgmirror
VOLUME /data
EXPOSE 8787
HEALTHCHECK --interval=30s --timeout=10s --start-period=15s CMD ["tgmirror", "health"]
ENTRYPOINT ["tgmirror"]
CMD ["run"]
