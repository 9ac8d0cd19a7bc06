describe('Basket', () => {
  beforeEach(() => cy.visit('/'))

  it('lists the plants', () => {
    cy.get('[data-cy=product]').should('have.length', 3)
  })

  it('adds up what is in it', () => {
    cy.get('[data-cy=add-monstera]').click()
    cy.get('[data-cy=add-cactus]').click()
    cy.get('[data-cy=total]').should('have.text', '$44.00')
  })

  it('turns down an unknown coupon', () => {
    cy.get('[data-cy=add-cactus]').click()
    cy.get('[data-cy=coupon]').type('FREE{enter}')
    cy.get('[data-cy=notice]').should('have.text', 'Unknown coupon')
  })

  it('takes 10% off with a coupon', () => {
    cy.get('[data-cy=add-monstera]').click()
    cy.get('[data-cy=total]').should('have.text', '$32.00')
    cy.get('[data-cy=coupon]').type('SPRING10{enter}')
    cy.get('[data-cy=total]').should('have.text', '$28.80')
  })
})
