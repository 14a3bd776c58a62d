import { spansIn } from '#shared/upstream/secret-spans.ts';
import type { StdioLaunch } from './command.ts';

/** How this machine reaches the network and its containers. Nothing here turns off a check or loads code. */
const MACHINE_SETTINGS = {
  certificates: `NODE_EXTRA_CA_CERTS NODE_USE_SYSTEM_CA SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE REQUESTS_CA_BUNDLE
    CURL_CA_BUNDLE AWS_CA_BUNDLE GIT_SSL_CAINFO GIT_SSL_CAPATH GRPC_DEFAULT_SSL_ROOTS_FILE_PATH HTTPLIB2_CA_CERTS PIP_CERT
    NPM_CONFIG_CAFILE CARGO_HTTP_CAINFO DENO_CERT DENO_TLS_CA_STORE UV_NATIVE_TLS UV_SYSTEM_CERTS`,
  proxies: `HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY NODE_USE_ENV_PROXY NPM_CONFIG_PROXY NPM_CONFIG_HTTPS_PROXY
    NPM_CONFIG_NOPROXY PIP_PROXY`,
  mirrors: `NPM_CONFIG_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER BUN_CONFIG_REGISTRY COREPACK_NPM_REGISTRY
    PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_INDEX UV_DEFAULT_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL UV_PYTHON_INSTALL_MIRROR
    GOPROXY GONOPROXY GOPRIVATE PLAYWRIGHT_DOWNLOAD_HOST`,
  containers: `DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG DOCKER_CERT_PATH DOCKER_TLS DOCKER_TLS_VERIFY DOCKER_API_VERSION
    DOCKER_DEFAULT_PLATFORM CONTAINER_HOST CONTAINER_CONNECTION CONTAINERS_CONF CONTAINERS_REGISTRIES_CONF
    CONTAINERS_STORAGE_CONF CONTAINERD_ADDRESS CONTAINERD_NAMESPACE`,
  folders: `XDG_RUNTIME_DIR XDG_CONFIG_HOME XDG_CONFIG_DIRS XDG_DATA_HOME XDG_DATA_DIRS XDG_CACHE_HOME XDG_STATE_HOME`,
};
const SETTINGS = new Set(Object.values(MACHINE_SETTINGS).join(' ').split(/\s+/));

/** A user name in a web address is often a token, and a proxy may be written without a scheme. In ssh:// it is only a name. */
const CREDENTIALS = /(?:https?|socks\w*):\/\/[^\s/]*@|^[^\s/]*@|:\/\/[^\s/:]*:\S*@/i;

export function isMachineSetting(name: string): boolean {
  return SETTINGS.has(name.toUpperCase());
}

export function holdsCredential(value: string): boolean {
  return CREDENTIALS.test(value) || spansIn(value).length > 0;
}

/** Adds this machine's settings to a launch. `withheld` names those that are left out for holding a secret. */
export function withMachineSettings(launch: StdioLaunch, login: NodeJS.ProcessEnv) {
  // Many programs prefer https_proxy to HTTPS_PROXY, so either spelling replaces both.
  const given = new Set(launch.env.map(({ name }) => name.toUpperCase()));
  const env = [...launch.env];
  const withheld: string[] = [];
  for (const [name, value = ''] of Object.entries(login)) {
    if (!isMachineSetting(name) || given.has(name.toUpperCase())) continue;
    if (holdsCredential(value)) withheld.push(name);
    else env.push({ name, value, secret: false });
  }
  return { launch: { ...launch, env }, withheld };
}
