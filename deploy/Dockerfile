# One image for every role. From the project's root: docker build --file deploy/Dockerfile --tag toolgate .

FROM node:24-slim AS build
WORKDIR /opt/toolgate
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build \
  && npm prune --omit=dev --ignore-scripts \
  && find node_modules -type f \( -name '*.map' -o -name '*.ts' -o -name '*.[cm]ts' \) -delete

FROM node:24-slim
WORKDIR /opt/toolgate
# The code stays root's, so that the running process cannot change it.
COPY --from=build /opt/toolgate/package.json /opt/toolgate/LICENSE ./
COPY --from=build /opt/toolgate/node_modules node_modules
COPY --from=build /opt/toolgate/dist dist
COPY --from=build /opt/toolgate/schemas schemas
RUN ln -s /opt/toolgate/dist/apps/cli/src/main.js /usr/local/bin/toolgate \
  && install -d -o 1000 -g 1000 -m 700 /var/lib/toolgate

ENV NODE_ENV=production TOOLGATE_HOST=0.0.0.0 TOOLGATE_DATA_DIR=/var/lib/toolgate
# The image's user "node", by number so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 8777 8778 8779
ENTRYPOINT ["toolgate"]
CMD ["start"]
