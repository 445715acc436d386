import type { Agent, AgentOptions } from 'node:http';
import { BlockList, isIP } from 'node:net';
import { RunError } from '../../util/errors.ts';

/** Returns the proxy that kubectl would use: the kubeconfig's `proxy-url`, or else the one in the environment variables. */
export function proxyFor(server: URL, kubeconfigProxy: string | undefined, env: NodeJS.ProcessEnv): URL | undefined {
  const readVariable = (name: string) => env[name] || env[name.toLowerCase()] || '';
  const proxy = kubeconfigProxy || readVariable(server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  if (!proxy || (!kubeconfigProxy && shouldBypassProxy(server, readVariable('NO_PROXY')))) return undefined;

  const text = proxy.includes('://') ? proxy : `http://${proxy}`;
  if (!/^(https?|socks5h?):/i.test(text) || !URL.canParse(text)) {
    // The message leaves out the proxy's address, because the address may contain a password.
    throw new RunError(
      'the proxy is not an http, https or socks5 URL',
      'Check proxy-url in the kubeconfig, and HTTPS_PROXY or HTTP_PROXY.',
    );
  }
  return new URL(text);
}

export async function createProxyAgent(proxy: URL, server: URL, options: AgentOptions): Promise<Agent> {
  if (proxy.protocol.startsWith('socks')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    // kubectl always lets a SOCKS proxy resolve the host name, which this library does only for `socks5h`.
    return new SocksProxyAgent(proxy.href.replace(/^socks5:/, 'socks5h:'), { ...options, socketOptions: options });
  }
  if (server.protocol === 'http:') return new (await import('http-proxy-agent')).HttpProxyAgent(proxy, options);
  return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options);
}

/** Returns the host name of a URL, without the brackets around an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

/** Follows the rules of Go's HTTP client: loopback addresses and the hosts in NO_PROXY are reached without a proxy. */
function shouldBypassProxy(server: URL, noProxy: string): boolean {
  const host = hostOf(server);
  const port = server.port || (server.protocol === 'https:' ? '443' : '80');
  if (host === 'localhost' || isInSubnet(host, '127.0.0.0/8') || isInSubnet(host, '::1')) return true;

  return noProxy.split(',').some((item) => {
    const entry = item.trim().toLowerCase();
    if (entry === '*') return true;
    const [, ipv6Host, otherHost, entryPort] = /^(?:\[(.*)\]|([^:]*)):(\d+)$/.exec(entry) ?? [];
    const name = ipv6Host ?? otherHost ?? entry;
    if (name === '' || (entryPort && entryPort !== port)) return false;
    if (isIP(host)) return isInSubnet(host, name);
    const domain = name.replace(/^\*\./, '.');
    return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
  });
}

/** `subnet` is a CIDR range or a single IP address. */
function isInSubnet(host: string, subnet: string): boolean {
  const version = isIP(host);
  const addressBits = version === 4 ? 32 : 128;
  const [address = '', prefixLength = String(addressBits)] = subnet.split('/');
  if (version === 0 || isIP(address) !== version || !/^\d+$/.test(prefixLength) || Number(prefixLength) > addressBits)
    return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(address, Number(prefixLength), family);
  return list.check(host, family);
}
