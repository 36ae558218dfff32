package registry

// Catalog says where published servers are looked up.
type Catalog struct {
	URL string // the base URL of an MCP Registry API
}

func defaultCatalog() Catalog { return Catalog{URL: "https://registry.modelcontextprotocol.io"} }

func (c *Catalog) keys() []key {
	return []key{{"url", textField{&c.URL, checkURL}, 0}}
}

// SetCatalog changes the keys of [catalog] that differ from c.
func SetCatalog(c Catalog) Change {
	return Change{func(d *document) error {
		old, defaults := defaultCatalog(), defaultCatalog()
		return d.setTopTable("catalog", old.keys(), c.keys(), defaults.keys())
	}}
}
