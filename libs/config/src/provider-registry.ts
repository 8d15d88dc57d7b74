import type { ProviderDescriptor, ProviderName } from './provider-descriptor.ts';

/** Looks up provider definitions by name. */
export class ProviderRegistry<Definition extends ProviderDescriptor = ProviderDescriptor> {
  readonly definitions: readonly Definition[];
  readonly names: readonly ProviderName[];

  constructor(definitions: readonly Definition[]) {
    this.definitions = definitions;
    this.names = definitions.map(({ name }) => name);
  }

  find(name: string): Definition | undefined {
    return this.definitions.find((definition) => definition.name === name);
  }

  /** For a stored account, whose provider's plugin may have been removed. */
  getAppearance(name: ProviderName): Pick<ProviderDescriptor, 'name' | 'label' | 'color'> {
    return this.find(name) ?? { name, label: name, color: { light: 'gray', dark: 'gray' } };
  }

  /** Throws if `name` is not registered. Use `find` for user input. */
  get(name: ProviderName): Definition {
    const definition = this.find(name);
    if (!definition) throw new Error(`provider "${name}" is not one of: ${this.names.join(', ')}`);
    return definition;
  }
}
