#include "glibc/dynamic.h"

enum { VERSION_HIDDEN = 0x8000 };

struct gnu_hash {
    uint32_t bucket_count, first_symbol, bloom_count, bloom_shift;
    uint64_t bloom[];
};

struct tables {
    const Elf64_Sym *symbols;
    const char *names;
    const uint16_t *versions;
    const Elf64_Verdef *definitions;
    const struct gnu_hash *gnu;
    const uint32_t *classic;
};

const Elf64_Dyn *dynamic_entry(const struct link_map *map, int64_t tag)
{
    for (const Elf64_Dyn *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry;
    return NULL;
}

/* glibc adds the base to these entries, unless the section is read-only as the vDSO's is. */
static const void *pointer_of(const struct link_map *map, const Elf64_Dyn *entry)
{
    uintptr_t value = entry->d_un.d_ptr;
    uintptr_t section = (uintptr_t)map->l_ld;
    bool relocated = value - section + (1UL << 32) < (1UL << 33) && value >= map->l_addr;
    return (const void *)(relocated ? value : value + map->l_addr);
}

const void *dynamic_table(const struct link_map *map, int64_t tag)
{
    const Elf64_Dyn *entry = dynamic_entry(map, tag);
    return entry ? pointer_of(map, entry) : NULL;
}

static bool read_tables(const struct link_map *map, struct tables *tables)
{
    for (const Elf64_Dyn *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_SYMTAB)
            tables->symbols = pointer_of(map, entry);
        else if (entry->d_tag == DT_STRTAB)
            tables->names = pointer_of(map, entry);
        else if (entry->d_tag == DT_VERSYM)
            tables->versions = pointer_of(map, entry);
        else if (entry->d_tag == DT_VERDEF) /* The loader leaves this one as it is in the file. */
            tables->definitions = (const Elf64_Verdef *)(map->l_addr + entry->d_un.d_ptr);
        else if (entry->d_tag == DT_GNU_HASH)
            tables->gnu = pointer_of(map, entry);
        else if (entry->d_tag == DT_HASH)
            tables->classic = pointer_of(map, entry);
    }
    return tables->symbols && tables->names && (tables->gnu || tables->classic);
}

static const char *version_name(const struct tables *tables, uint16_t number)
{
    for (const Elf64_Verdef *at = tables->definitions; at;
         at = at->vd_next ? (const Elf64_Verdef *)((const char *)at + at->vd_next) : NULL)
        if (at->vd_ndx == number)
            return tables->names +
                   ((const Elf64_Verdaux *)((const char *)at + at->vd_aux))->vda_name;
    return "";
}

/* As for the loader, a definition without a version answers for any. */
static bool has_version(const struct tables *tables, uint32_t index, const char *version)
{
    uint16_t number = tables->versions ? tables->versions[index] : VER_NDX_GLOBAL;
    if (!version || number <= VER_NDX_GLOBAL)
        return !(number & VERSION_HIDDEN);
    return text_equals(version_name(tables, number & ~VERSION_HIDDEN), version);
}

static bool defines(const struct tables *tables, uint32_t index, const char *name,
                    const char *version)
{
    const Elf64_Sym *symbol = &tables->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && text_equals(tables->names + symbol->st_name, name) &&
           has_version(tables, index, version);
}

static uint32_t find_by_gnu_hash(const struct tables *tables, const char *name, const char *version)
{
    const struct gnu_hash *table = tables->gnu;
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    if (!table->bucket_count ||
        !(table->bloom[hash / 64 & (table->bloom_count - 1)] >> hash % 64 & 1))
        return 0;
    const uint32_t *buckets = (const uint32_t *)(table->bloom + table->bloom_count);
    const uint32_t *chain = buckets + table->bucket_count - table->first_symbol;
    for (uint32_t index = buckets[hash % table->bucket_count]; index; index++) {
        if ((chain[index] | 1) == (hash | 1) && defines(tables, index, name, version))
            return index;
        if (chain[index] & 1)
            break;
    }
    return 0;
}

static uint32_t find_by_classic_hash(const struct tables *tables, const char *name,
                                     const char *version)
{
    uint32_t bucket_count = tables->classic[0];
    const uint32_t *buckets = tables->classic + 2;
    uint32_t hash = 0;
    for (const char *at = name; *at; at++) {
        hash = (hash << 4) + (unsigned char)*at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0;
    while (index && !defines(tables, index, name, version))
        index = buckets[bucket_count + index];
    return index;
}

const Elf64_Sym *dynamic_version(const struct link_map *map, const char *name, const char *version)
{
    struct tables tables = {0};
    if (!read_tables(map, &tables))
        return NULL;
    uint32_t index = tables.gnu ? find_by_gnu_hash(&tables, name, version)
                                : find_by_classic_hash(&tables, name, version);
    return index ? &tables.symbols[index] : NULL;
}

const Elf64_Sym *dynamic_symbol(const struct link_map *map, const char *name)
{
    return dynamic_version(map, name, NULL);
}

uintptr_t dynamic_address(const struct link_map *map, const char *name)
{
    const Elf64_Sym *symbol = dynamic_symbol(map, name);
    return symbol ? map->l_addr + symbol->st_value : 0;
}

const char *dynamic_import(const struct link_map *map, const char *prefix)
{
    struct tables tables = {0};
    if (!read_tables(map, &tables))
        return NULL;
    /* A GNU hash table puts the undefined symbols first. */
    uint32_t count = tables.gnu ? tables.gnu->first_symbol : tables.classic[1];
    for (uint32_t index = 1; index < count; index++) {
        const char *name = tables.names + tables.symbols[index].st_name;
        if (tables.symbols[index].st_shndx == SHN_UNDEF && *name == *prefix &&
            text_after(name, prefix))
            return name;
    }
    return NULL;
}
