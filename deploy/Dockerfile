# One image for every service. From the repository's root: docker build --file deploy/Dockerfile --tag interlock .
FROM node:22-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build \
  && mkdir /app \
  && npm pack --ignore-scripts \
  && tar --extract --file interlock-*.tgz --strip-components 1 --directory /app \
  && cp package-lock.json /app \
  && npm ci --prefix /app --omit dev --ignore-scripts

FROM node:22-slim
ENV NODE_ENV=production INTERLOCK_HOST=0.0.0.0 INTERLOCK_PORT=7420 INTERLOCK_JOURNAL_DIR=/var/lib/interlock
COPY --from=build /app /app
RUN install --directory --owner 1000 --group 1000 --mode 700 /var/lib/interlock
# A number, so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 7420
ENTRYPOINT ["node", "/app/dist/packages/cli/main.js"]
CMD ["--help"]
