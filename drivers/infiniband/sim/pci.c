// SPDX-License-Identifier: GPL-2.0
/*
 * A function's PCI side: a host bridge in a domain of its own, with one device.
 *
 * Configuration space is an array with a mask of writable bits, which is all
 * that BAR sizing and the capabilities need. The BARs lie in the function's
 * window of reserved memory. The kernel's ordinary MSI domain serves the
 * device, and an interrupt is raised by retriggering its vector.
 */
#include <linux/irq.h>
#include <linux/slab.h>

#include "common.h"

#define FIRST_DOMAIN	0x5100
#define CAP_EXPRESS	0x60
#define CAP_MSIX	0x9c

struct rdma_sim_pci {
	struct pci_sysdata sysdata;
	struct rdma_sim *sim;
	struct resource window;
	struct resource buses;
	struct pci_bus *bus;
	struct pci_dev *dev;
	u8 config[PCI_CFG_SPACE_SIZE];
	u8 writable[PCI_CFG_SPACE_SIZE];
};

static struct rdma_sim_pci *to_sim_pci(struct pci_bus *bus)
{
	return container_of(to_pci_sysdata(bus), struct rdma_sim_pci, sysdata);
}

static int config_read(struct pci_bus *bus, unsigned int devfn, int where, int size, u32 *value)
{
	struct rdma_sim_pci *pci = to_sim_pci(bus);

	if (devfn)
		return PCIBIOS_DEVICE_NOT_FOUND;

	*value = 0;
	if (where + size <= sizeof(pci->config))
		memcpy(value, &pci->config[where], size);
	return PCIBIOS_SUCCESSFUL;
}

static int config_write(struct pci_bus *bus, unsigned int devfn, int where, int size, u32 value)
{
	struct rdma_sim_pci *pci = to_sim_pci(bus);
	u8 command = pci->config[PCI_COMMAND];

	if (devfn)
		return PCIBIOS_DEVICE_NOT_FOUND;

	for (int i = where; i < where + size && i < sizeof(pci->config); i++, value >>= 8)
		pci->config[i] ^= (pci->config[i] ^ value) & pci->writable[i];
	if (command & ~pci->config[PCI_COMMAND] & PCI_COMMAND_MASTER)
		rdma_sim_master_off(pci->sim);
	return PCIBIOS_SUCCESSFUL;
}

static struct pci_ops config_ops = {
	.read = config_read,
	.write = config_write,
};

/* Define a register of up to 32 bits. Registers must not overlap. */
static void define(struct rdma_sim_pci *pci, int where, u32 value, u32 writable)
{
	for (; value || writable; where++, value >>= 8, writable >>= 8) {
		pci->config[where] = value;
		pci->writable[where] = writable;
	}
}

static void define_config(struct rdma_sim_pci *pci)
{
	const struct rdma_sim_model *model = pci->sim->model;

	define(pci, PCI_VENDOR_ID, model->vendor, 0);
	define(pci, PCI_DEVICE_ID, model->device, 0);
	define(pci, PCI_COMMAND, 0,
	       PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_INTX_DISABLE);
	define(pci, PCI_STATUS, PCI_STATUS_CAP_LIST, 0);
	define(pci, PCI_CLASS_DEVICE, PCI_CLASS_NETWORK_OTHER, 0);
	define(pci, PCI_CAPABILITY_LIST, CAP_EXPRESS, 0);

	for (int i = 0; i < ARRAY_SIZE(model->bar_size); i++) {
		int bar = PCI_BASE_ADDRESS_0 + i * sizeof(u64);
		phys_addr_t start = pci->sim->bar_start[i];

		if (!model->bar_size[i])
			continue;
		define(pci, bar, lower_32_bits(start) | PCI_BASE_ADDRESS_MEM_TYPE_64,
		       -model->bar_size[i]);
		define(pci, bar + sizeof(u32), upper_32_bits(start), U32_MAX);
	}

	define(pci, CAP_EXPRESS, PCI_CAP_ID_EXP | CAP_MSIX << 8, 0);
	define(pci, CAP_EXPRESS + PCI_EXP_FLAGS, 2 | PCI_EXP_TYPE_ENDPOINT << 4, 0);
	define(pci, CAP_EXPRESS + PCI_EXP_DEVCTL, 0, U16_MAX & ~PCI_EXP_DEVCTL_BCR_FLR);
	define(pci, CAP_EXPRESS + PCI_EXP_LNKCAP, PCI_EXP_LNKCAP_SLS_8_0GB | 16 << 4, 0);
	define(pci, CAP_EXPRESS + PCI_EXP_LNKSTA, PCI_EXP_LNKSTA_CLS_8_0GB | 16 << 4, 0);

	define(pci, CAP_MSIX, PCI_CAP_ID_MSIX, 0);
	define(pci, CAP_MSIX + PCI_MSIX_FLAGS, model->msix_vectors - 1,
	       PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL);
	define(pci, CAP_MSIX + PCI_MSIX_TABLE, model->msix_offset, 0);
	define(pci, CAP_MSIX + PCI_MSIX_PBA, model->msix_offset + SZ_4K, 0);
}

static void address_show(struct rdma_sim *sim, struct seq_file *m)
{
	seq_printf(m, "%04x:00:00.0\n", sim->pci->sysdata.domain);
}

static const struct rdma_sim_file address_file = { "pci", address_show };

/* Map the BARs. Whatever the result, rdma_sim_pci_destroy() undoes it. */
int rdma_sim_pci_create(struct rdma_sim *sim, phys_addr_t window)
{
	const u32 *size = sim->model->bar_size;
	struct rdma_sim_pci *pci;

	pci = kzalloc(sizeof(*pci), GFP_KERNEL);
	if (!pci)
		return -ENOMEM;
	sim->pci = pci;
	pci->sim = sim;
	pci->sysdata.domain = FIRST_DOMAIN + sim->index;
	pci->sysdata.node = NUMA_NO_NODE;
	pci->window = DEFINE_RES_MEM_NAMED(window, RDMA_SIM_WINDOW, sim->name);
	pci->buses = DEFINE_RES_NAMED(0, 1, sim->name, IORESOURCE_BUS);

	sim->bar_start[0] = window;
	sim->bar_start[1] = window + RDMA_SIM_WINDOW - size[1];
	for (int i = 0; i < ARRAY_SIZE(sim->bar) && size[i]; i++) {
		sim->bar[i] = ioremap(sim->bar_start[i], size[i]);
		if (!sim->bar[i])
			return -ENOMEM;
		memset_io(sim->bar[i], 0, min(size[i], SZ_1M));
	}
	define_config(pci);
	return rdma_sim_add_file(sim, &address_file);
}

void rdma_sim_pci_destroy(struct rdma_sim *sim)
{
	for (int i = 0; i < ARRAY_SIZE(sim->bar) && sim->bar[i]; i++)
		iounmap(sim->bar[i]);
	kfree(sim->pci);
}

/* Make the device appear, and let its driver probe it. */
int rdma_sim_pci_plug(struct rdma_sim *sim)
{
	struct rdma_sim_pci *pci = sim->pci;
	LIST_HEAD(resources);
	int err;

	err = insert_resource(&iomem_resource, &pci->window);
	if (err)
		return err;
	pci_add_resource(&resources, &pci->window);
	pci_add_resource(&resources, &pci->buses);

	pci_lock_rescan_remove();
	pci->bus = pci_scan_root_bus(NULL, 0, &config_ops, &pci->sysdata, &resources);
	if (pci->bus) {
		pci->dev = pci_get_slot(pci->bus, 0);
		pci_bus_claim_resources(pci->bus);
		pci_bus_add_devices(pci->bus);
	}
	pci_unlock_rescan_remove();
	pci_free_resource_list(&resources);
	return pci->dev ? 0 : -ENOMEM;
}

/* Undo as much of rdma_sim_pci_plug() as was done. The firmware still runs. */
void rdma_sim_pci_unplug(struct rdma_sim *sim)
{
	struct rdma_sim_pci *pci = sim->pci;

	if (pci->bus) {
		pci_lock_rescan_remove();
		pci_stop_root_bus(pci->bus);
		scoped_guard(mutex, &sim->lock) {
			pci_dev_put(pci->dev);
			pci->dev = NULL;
		}
		pci_remove_root_bus(pci->bus);
		pci_unlock_rescan_remove();
	}
	if (pci->window.parent)
		remove_resource(&pci->window);
}

/**
 * rdma_sim_interrupt() - raise an MSI-X interrupt, if the driver has set it up
 * @sim: the function, locked
 * @vector: the index in its MSI-X table
 */
void rdma_sim_interrupt(struct rdma_sim *sim, unsigned int vector)
{
	struct pci_dev *dev = sim->pci->dev;
	struct irq_data *data;
	int irq;

	lockdep_assert_held(&sim->lock);
	if (!dev || !dev->msix_enabled)
		return;
	irq = pci_irq_vector(dev, vector);
	if (irq <= 0)
		return;

	guard(rcu)();
	data = irq_get_irq_data(irq);
	if (data && irqd_is_started(data))
		data->chip->irq_retrigger(data);
}
EXPORT_SYMBOL_GPL(rdma_sim_interrupt);
