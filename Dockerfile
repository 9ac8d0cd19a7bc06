# cyscope with Chromium and the libraries that Cypress needs. Cypress itself comes from the mounted project.
#   docker build -t cyscope .
#   docker run --rm -i --init --shm-size 1g -v "$PWD":/project -v cypress:/home/node/.cache cyscope run
FROM node:26-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm pack --pack-destination /tmp

FROM node:26-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates chromium fonts-liberation procps xauth xvfb \
    libasound2 libgbm1 libgtk-3-0 libnotify4 libnss3 libxss1 libxtst6 \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node /project /home/node/.cache
RUN --mount=from=build,source=/tmp,target=/packed npm install --global --ignore-scripts /packed/cyscope-*.tgz
USER node
WORKDIR /project
ENTRYPOINT ["cyscope"]
CMD ["mcp"]
