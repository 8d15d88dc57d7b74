import { ProviderRegistry } from '@tgmirror/config';
import { mapSuccess, type Provider, type ProviderDefinition, type ProviderWriteResult } from '@tgmirror/provider-sdk';
import { PROVIDERS } from '@tgmirror/runtime';
import type { DemoPage } from '@tgmirror/sandbox';

interface UrlMapping {
  toLocalUrl(networkUrl: string): string;
  toNetworkUrl(localUrl: string): string;
}

/** The built-in providers, except that the URL of each post that they write is on `page`, not on the real network. */
export function createLocalProviders(page: DemoPage): ProviderRegistry<ProviderDefinition> {
  const networkUrls = new Map<string, string>();
  const definitions = PROVIDERS.definitions.map((definition): ProviderDefinition => {
    const urlMapping: UrlMapping = {
      toLocalUrl(networkUrl) {
        const localUrl = page.getCopyUrl(definition.name, networkUrl);
        networkUrls.set(localUrl, networkUrl);
        return localUrl;
      },
      toNetworkUrl: (url) => networkUrls.get(url) ?? url,
    };
    async function load(): ReturnType<ProviderDefinition['load']> {
      const { createProvider } = await definition.load();
      return { createProvider: (account, deps) => mapPostUrls(createProvider(account, deps), urlMapping) };
    }
    return { ...definition, load };
  });
  return new ProviderRegistry(definitions);
}

/** Modifies `provider`, whose other methods may use private fields and so cannot be copied. */
function mapPostUrls(provider: Provider, { toLocalUrl, toNetworkUrl }: UrlMapping): Provider {
  const create = provider.create.bind(provider);
  const edit = provider.edit.bind(provider);
  const locatePost = provider.locatePost.bind(provider);
  const mapResult = (result: ProviderWriteResult): ProviderWriteResult => ({
    ...result,
    remotePost: { ...result.remotePost, url: toLocalUrl(result.remotePost.url) },
  });
  provider.create = async (...args) => mapSuccess(await create(...args), mapResult);
  provider.edit = async (...args) => mapSuccess(await edit(...args), mapResult);
  provider.locatePost = (reference) => locatePost(toNetworkUrl(reference));
  return provider;
}
