import type { Agent, AgentOptions } from 'node:http';
import { BlockList, isIP } from 'node:net';
import { RunError } from '../../util/errors.ts';

/** The proxy that kubectl would use: the kubeconfig's, else the environment's, by the rules of Go's HTTP client. */
export function proxyFor(server: URL, configured: string | undefined, env: NodeJS.ProcessEnv): URL | undefined {
  const variable = (name: string) => env[name] || env[name.toLowerCase()] || '';
  const proxy = configured || variable(server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  if (!proxy || (!configured && bypasses(server, variable('NO_PROXY')))) return undefined;

  const text = proxy.includes('://') ? proxy : `http://${proxy}`;
  if (!/^(https?|socks5h?):/i.test(text) || !URL.canParse(text)) {
    // The address is not repeated, as it may hold a password.
    throw new RunError(
      'the proxy is not an http, https or socks5 URL',
      'Check proxy-url in the kubeconfig, and HTTPS_PROXY.',
    );
  }
  return new URL(text);
}

export async function proxyAgent(proxy: URL, server: URL, options: AgentOptions): Promise<Agent> {
  if (proxy.protocol.startsWith('socks')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    // Go always lets the proxy resolve the name.
    return new SocksProxyAgent(proxy.href.replace(/^socks5:/, 'socks5h:'), { ...options, socketOptions: options });
  }
  if (server.protocol === 'http:') return new (await import('http-proxy-agent')).HttpProxyAgent(proxy, options);
  return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options);
}

export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

function bypasses(server: URL, noProxy: string): boolean {
  const host = hostOf(server);
  const port = server.port || (server.protocol === 'https:' ? '443' : '80');
  if (host === 'localhost' || inSubnet(host, '127.0.0.0/8') || inSubnet(host, '::1')) return true;

  return noProxy.split(',').some((item) => {
    const entry = item.trim().toLowerCase();
    if (entry === '*') return true;
    const [, bracketed, plain, entryPort] = /^(?:\[(.*)\]|([^:]*)):(\d+)$/.exec(entry) ?? [];
    const name = bracketed ?? plain ?? entry;
    if (name === '' || (entryPort && entryPort !== port)) return false;
    if (isIP(host)) return inSubnet(host, name);
    const domain = name.replace(/^\*\./, '.');
    return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
  });
}

/** `subnet` is a CIDR range or one address. */
function inSubnet(host: string, subnet: string): boolean {
  const version = isIP(host);
  const width = version === 4 ? 32 : 128;
  const [address = '', bits = String(width)] = subnet.split('/');
  if (version === 0 || isIP(address) !== version || !/^\d+$/.test(bits) || Number(bits) > width) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(address, Number(bits), family);
  return list.check(host, family);
}
